//! Writing an ONNX graph as arithmetic.

use super::proto::{self, Attribute, Graph, Node, Tensor};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Builder {
    graph: RefCell<Graph>,
    names: RefCell<Vec<String>>,
    /// The number of each single integer, which the rules ask for again and again.
    ints: RefCell<HashMap<i32, usize>>,
}

/// A tensor in the graph. Its first axis is the batch, unless it is a constant.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    graph: &'a Builder,
    number: usize,
}

impl Builder {
    pub(super) fn input(&self, name: &str) -> Value<'_> {
        let mut names = self.names.borrow_mut();
        names.push(name.to_owned());
        Value { graph: self, number: names.len() - 1 }
    }

    fn new_name(&self, kind: &str) -> String {
        format!("{}_{}", kind.to_lowercase(), self.names.borrow().len())
    }

    pub(super) fn op(&self, kind: &str, inputs: &[Value]) -> Value<'_> {
        self.op_with(kind, inputs, Vec::new())
    }

    pub(super) fn op_along(&self, axis: i64, kind: &str, inputs: &[Value]) -> Value<'_> {
        self.op_with(kind, inputs, vec![Attribute::of_integer("axis", axis)])
    }

    fn op_with(&self, kind: &str, inputs: &[Value], attribute: Vec<Attribute>) -> Value<'_> {
        let name = self.new_name(kind);
        let input = inputs.iter().map(|input| self.names.borrow()[input.number].clone()).collect();
        let node = Node { input, output: vec![name.clone()], op_type: kind.to_owned(), attribute };
        self.graph.borrow_mut().node.push(node);
        self.input(&name)
    }

    pub(super) fn concat(&self, axis: i64, values: &[Value]) -> Value<'_> {
        self.op_along(axis, "Concat", values)
    }

    pub(super) fn int(&self, number: i32) -> Value<'_> {
        let number = *self.ints.borrow_mut().entry(number).or_insert_with(|| self.ints([], |_| number).number);
        Value { graph: self, number }
    }

    /// A constant whose number at each index is `entry(index)`.
    pub(super) fn ints<const AXES: usize, T: TryInto<i32>>(
        &self,
        sizes: [usize; AXES],
        entry: impl Fn([usize; AXES]) -> T,
    ) -> Value<'_> {
        let index =
            |flat: usize| std::array::from_fn(|axis| flat / sizes[axis + 1..].iter().product::<usize>() % sizes[axis]);
        let number = |flat: usize| entry(index(flat)).try_into().ok().expect("the graph's numbers are small");
        let bytes = (0..sizes.iter().product()).map(number).flat_map(i32::to_le_bytes).collect();
        self.constant(None, proto::INT32, &sizes, bytes)
    }

    pub(super) fn longs(&self, numbers: impl IntoIterator<Item = i64>) -> Value<'_> {
        let bytes: Vec<u8> = numbers.into_iter().flat_map(i64::to_le_bytes).collect();
        self.constant(None, proto::INT64, &[bytes.len() / 8], bytes)
    }

    pub(super) fn float(&self, number: f32) -> Value<'_> {
        self.floats(None, &[], &[number])
    }

    pub(super) fn floats(&self, name: Option<&str>, sizes: &[usize], numbers: &[f32]) -> Value<'_> {
        self.constant(name, proto::FLOAT, sizes, numbers.iter().flat_map(|number| number.to_le_bytes()).collect())
    }

    fn constant(&self, name: Option<&str>, data_type: i32, sizes: &[usize], raw_data: Vec<u8>) -> Value<'_> {
        let name = name.map_or_else(|| self.new_name("constant"), str::to_owned);
        let dims = sizes.iter().map(|&size| size as i64).collect();
        self.graph.borrow_mut().initializer.push(Tensor { dims, data_type, name: name.clone(), raw_data });
        self.input(&name)
    }

    /// The graph, without what its last node does not depend on.
    pub(super) fn finish(self) -> Graph {
        let mut graph = self.graph.into_inner();
        let mut needed = HashSet::<String>::from_iter(graph.node.last().map(|node| node.output[0].clone()));
        for node in graph.node.iter().rev() {
            if needed.contains(&node.output[0]) {
                needed.extend(node.input.iter().cloned());
            }
        }
        graph.node.retain(|node| needed.contains(&node.output[0]));
        graph.initializer.retain(|constant| needed.contains(&constant.name));
        graph
    }
}

impl<'a> Value<'a> {
    pub(super) fn graph(self) -> &'a Builder {
        self.graph
    }

    /// The result of the operator `kind` on this and `other`.
    pub(super) fn with(self, kind: &str, other: Self) -> Self {
        self.graph.op(kind, &[self, other])
    }

    /// Makes this the graph's output.
    pub(super) fn name_output(self, name: &str) {
        self.graph.op("Identity", &[self]);
        self.graph.graph.borrow_mut().node.last_mut().expect("one was just added").output = vec![name.to_owned()];
    }

    pub(super) fn cast(self, to: i32) -> Self {
        self.graph.op_with("Cast", &[self], vec![Attribute::of_integer("to", to.into())])
    }

    /// With the shape `[batch, ...sizes]`.
    pub(super) fn reshape(self, sizes: &[usize]) -> Self {
        let shape = std::iter::once(0).chain(sizes.iter().map(|&size| size as i64));
        self.graph.op("Reshape", &[self, self.graph.longs(shape)])
    }

    /// With so many entries of `filling` before each axis, and then so many after each.
    pub(super) fn padded(self, counts: &[usize], filling: i32) -> Self {
        self.graph
            .op("Pad", &[self, self.graph.longs(counts.iter().map(|&count| count as i64)), self.graph.int(filling)])
    }

    pub(super) fn transpose(self, axes: &[i64]) -> Self {
        self.graph.op_with("Transpose", &[self], vec![Attribute::of_integers("perm", axes)])
    }

    /// This table's entry at each of `indices`.
    pub(super) fn at(self, indices: Self) -> Self {
        self.along(0, indices)
    }

    /// With `axis` replaced by the entries at `indices`.
    pub(super) fn along(self, axis: i64, indices: Self) -> Self {
        self.graph.op_along(axis, "Gather", &[self, indices])
    }

    /// From each row of the batch, the entries at that row's `indices`.
    pub(super) fn pick_in_rows(self, indices: Self) -> Self {
        self.graph.op_along(1, "GatherElements", &[self, indices])
    }

    /// 1 where they are equal, and 0 elsewhere.
    pub(super) fn equals(self, other: Self) -> Self {
        self.graph.op("Equal", &[self, other]).cast(proto::INT32)
    }

    /// 1 where this is greater, and 0 elsewhere.
    pub(super) fn exceeds(self, other: Self) -> Self {
        self.graph.op("Greater", &[self, other]).cast(proto::INT32)
    }

    /// 1 for 0, and 0 for 1.
    pub(super) fn not(self) -> Self {
        self.graph.int(1) - self
    }

    /// The total along the last axis.
    pub(super) fn sum(self) -> Self {
        self.graph.op_with("ReduceSum", &[self, self.graph.longs([-1])], vec![Attribute::of_integer("keepdims", 0)])
    }

    /// Whether any along the last axis is 1.
    pub(super) fn any(self) -> Self {
        self.sum().exceeds(self.graph.int(0))
    }
}

/// Gives `$type` each operator as `$apply`, a function of the ONNX operator's name and the two operands.
macro_rules! operators {
    ($type:ident, $apply:expr, $($operator:ident $method:ident $name:literal),*) => {$(
        impl std::ops::$operator for $type<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                $apply(self, $name, other)
            }
        }
    )*};
}
pub(super) use operators;

operators!(Value, Value::with, Add add "Add", Sub sub "Sub", Mul mul "Mul");

impl std::ops::Add<i32> for Value<'_> {
    type Output = Self;

    fn add(self, other: i32) -> Self {
        self + self.graph.int(other)
    }
}

impl std::ops::Sub<i32> for Value<'_> {
    type Output = Self;

    fn sub(self, other: i32) -> Self {
        self - self.graph.int(other)
    }
}

/// By doubling and adding. tract 0.23 takes a constant factor for a mask, and following such masks through the graph
/// takes it for ever, or ends in an error.
impl std::ops::Mul<i32> for Value<'_> {
    type Output = Self;

    fn mul(self, factor: i32) -> Self {
        match factor {
            ..0 => self.graph.int(0) - self * -factor,
            0 => self.exceeds(self.graph.int(i32::MAX)),
            1 => self,
            _ if factor % 2 == 1 => self * (factor - 1) + self,
            _ => (self + self) * (factor / 2),
        }
    }
}
