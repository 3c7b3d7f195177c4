//! Writing an ONNX graph as nested calls.

use super::proto::{self, Attribute, Graph, Node, Tensor};
use std::cell::RefCell;

/// Each method returns the name of the value that it adds.
#[derive(Default)]
pub(super) struct Builder(RefCell<Graph>);

impl Builder {
    pub(super) fn op(&self, kind: &str, inputs: &[&str]) -> String {
        self.op_with(kind, inputs, Vec::new())
    }

    pub(super) fn op_with(&self, kind: &str, inputs: &[&str], attribute: Vec<Attribute>) -> String {
        let nodes = &mut self.0.borrow_mut().node;
        let name = format!("{}_{}", kind.to_lowercase(), nodes.len());
        let input = inputs.iter().map(|&input| input.to_owned()).collect();
        nodes.push(Node { input, output: vec![name.clone()], op_type: kind.to_owned(), attribute });
        name
    }

    pub(super) fn along(&self, axis: i64, kind: &str, inputs: &[&str]) -> String {
        self.op_with(kind, inputs, vec![Attribute::of_integer("axis", axis)])
    }

    pub(super) fn cast(&self, value: &str, to: i32) -> String {
        self.op_with("Cast", &[value], vec![Attribute::of_integer("to", to.into())])
    }

    /// Gives `value` the shape `[batch, ...sizes]`.
    pub(super) fn reshape(&self, value: &str, sizes: &[usize]) -> String {
        self.op("Reshape", &[value, &self.longs(std::iter::once(0).chain(sizes.iter().map(|&size| size as i64)))])
    }

    pub(super) fn reduce_last(&self, value: &str) -> String {
        self.op_with("ReduceSum", &[value, &self.longs([-1])], vec![Attribute::of_integer("keepdims", 0)])
    }

    pub(super) fn int(&self, number: i32) -> String {
        self.ints(&[], |_| number)
    }

    /// A constant whose number at each flat index is `entry(index)`.
    pub(super) fn ints(&self, sizes: &[usize], entry: impl Fn(usize) -> i32) -> String {
        self.constant(
            None,
            proto::INT32,
            sizes,
            (0..sizes.iter().product()).flat_map(|index| entry(index).to_le_bytes()).collect(),
        )
    }

    pub(super) fn longs(&self, numbers: impl IntoIterator<Item = i64>) -> String {
        let bytes: Vec<u8> = numbers.into_iter().flat_map(i64::to_le_bytes).collect();
        self.constant(None, proto::INT64, &[bytes.len() / 8], bytes)
    }

    pub(super) fn floats(&self, name: Option<&str>, sizes: &[usize], numbers: &[f32]) -> String {
        self.constant(name, proto::FLOAT, sizes, numbers.iter().flat_map(|number| number.to_le_bytes()).collect())
    }

    fn constant(&self, name: Option<&str>, data_type: i32, sizes: &[usize], raw_data: Vec<u8>) -> String {
        let constants = &mut self.0.borrow_mut().initializer;
        let name = name.map_or_else(|| format!("constant_{}", constants.len()), str::to_owned);
        constants.push(Tensor {
            dims: sizes.iter().map(|&size| size as i64).collect(),
            data_type,
            name: name.clone(),
            raw_data,
        });
        name
    }

    /// The graph, with the value added last called `output`.
    pub(super) fn finish(self, output: &str) -> Graph {
        let mut graph = self.0.into_inner();
        graph.node.last_mut().expect("a graph has nodes").output = vec![output.to_owned()];
        graph
    }
}
