//! The evaluator file: its stored sample, and what is refused.

use ludo_agents::network::tensor_file::TensorFile;
use ludo_agents::network::{FileError, MAX_FILE_BYTES};
use ludo_agents::{Network, Search};
use ludo_env::{Players, Position, Rules};

const VERSION_1: &[u8] = include_bytes!("../fixtures/evaluator-v1.safetensors");
const VERSION_2: &[u8] = include_bytes!("../fixtures/evaluator-v2.safetensors");
const VERSION_3: &[u8] = include_bytes!("../fixtures/evaluator-v3.safetensors");

/// The first matrix's rows, the first and the last hidden width, and the outputs.
fn sizes(network: &Network) -> [usize; 4] {
    let matrices = Vec::from_iter(network.description().matrices());
    let output = matrices.last().unwrap();
    [matrices[0].rows, matrices[0].columns, output.rows, output.columns]
}

#[test]
fn version_1_opens_whole() {
    let network = Network::from_bytes(VERSION_1).unwrap();
    assert_eq!((network.rules(), network.players(), sizes(&network)), (Rules::CLASSIC, Players::TWO, [626, 8, 4, 2]));
    assert_eq!(network.to_bytes(), VERSION_1);
    let position = Position::from_steps(Rules::CLASSIC, &[[-1, 0, 17, 56], [-1, -1, 3, 3]], 1, 0).unwrap();
    assert_eq!(Search::new().evaluate(&network, &position, 0)[..2], [0.6238952, 0.37610474]);
}

/// The sample has every group of inputs, so it also holds each to its meaning.
#[test]
fn version_2_opens_whole() {
    let network = Network::from_bytes(VERSION_2).unwrap();
    assert_eq!((network.rules(), sizes(&network)), (Rules::STARS, [1940, 4, 4, 2]));
    assert_eq!(network.to_bytes(), VERSION_2);
    assert_eq!(Network::new(network.weights().clone(), Rules::STARS).unwrap().to_bytes(), VERSION_2);
    let position = Position::from_steps(Rules::STARS, &[[1, 2, 2, 30], [-1, 24, 3, 3]], 1, 1).unwrap();
    assert_eq!(Search::new().evaluate(&network, &position, 0)[..2], [0.5194207, 0.4805793]);
}

#[test]
fn version_3_opens_whole() {
    let network = Network::from_bytes(VERSION_3).unwrap();
    assert_eq!((network.rules(), sizes(&network)), (Rules::STARS, [1912, 4, 32, 2]));
    assert_eq!(network.to_bytes(), VERSION_3);
    assert!(network.fitted_skills().unwrap().is_sorted_by(|easier, harder| easier > harder));
    let position = Position::from_steps(Rules::STARS, &[[1, 2, 2, 30], [-1, 24, 3, 3]], 1, 1).unwrap();
    assert_eq!(Search::new().evaluate(&network, &position, 0)[..2], [0.45955634, 0.54044366]);

    let exported = network.under(Rules::STARS.with_pieces(3).unwrap()).unwrap().for_export();
    let exported = Network::from_bytes(&exported.to_bytes()).unwrap();
    assert!(exported.weights() == network.weights() && exported.fitted_skills() == network.fitted_skills());
}

#[test]
fn wrong_steps_and_skills_are_refused() {
    for (tensor, wrong, cause) in [
        ("input.step", 0.0, "not a positive number"),
        ("output.step", f32::NAN, "not a positive number"),
        ("skill_tolerances", -0.1, "a skill's tolerance"),
    ] {
        let mut file = TensorFile::from_bytes(VERSION_3, "ludo-rl evaluator", 3).unwrap();
        file.tensors.get_mut(tensor).unwrap().1[0] = wrong;
        assert!(Network::from_bytes(&file.to_bytes()).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_file_written_by_someone_else_keeps_its_weights_and_its_checksum() {
    for sample in [VERSION_1, VERSION_2] {
        let mut file = TensorFile::from_bytes(sample, "ludo-rl evaluator", 2).unwrap();
        file.set("author", "a script");
        file.tensors.get_mut("input.weight").unwrap().1[..2].copy_from_slice(&[0.123_456_7, 99.0]);
        let network = Network::from_bytes(&file.to_bytes()).unwrap();
        assert_eq!(network.weights().layers().next().unwrap().weight[..2], [0.123_456_7, 99.0]);
        assert_eq!((network.checksum(), network.to_bytes()), (file.checksum(), file.to_bytes()));
    }
}

#[test]
fn a_wrong_description_is_refused_with_the_cause() {
    for (right, wrong, cause) in [
        ("\"ludo\"", "\"german\"", "unknown board"),
        ("\"pairs\"", "\"triples\"", "unknown group of inputs"),
        ("\"size\":64", "\"size\":65", "has 65 inputs, not 64"),
        ("squared_relu", "gelu", "upgrade ludo"),
        ("\"seats\"", "\"mover\"", "hidden.weight has shape [8, 4], not [4, 4]"),
        ("\"width\":4", "\"width\":18446744073709551615", "wide"),
        ("\"residual\":false", "\"residual\":true", "a residual layer is"),
        ("\"views\"", "\"dropout\":1,\"views\"", "unknown key \"dropout\""),
    ] {
        let mut file = TensorFile::from_bytes(VERSION_2, "ludo-rl evaluator", 2).unwrap();
        file.set("description", file.metadata["description"].replacen(right, wrong, 1));
        let refusal = Network::from_bytes(&file.to_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_file_cut_or_changed_anywhere_is_refused() {
    assert!((0..VERSION_1.len()).all(|end| Network::from_bytes(&VERSION_1[..end]).unwrap_err() == FileError::Cut));
    for index in (0..1000).chain((1000..VERSION_1.len()).step_by(97)) {
        let mut bytes = VERSION_1.to_vec();
        bytes[index] ^= 1;
        assert!(
            Network::from_bytes(&bytes).is_err_and(|error| index < 1000 || error == FileError::Altered),
            "byte {index}"
        );
    }
    assert_eq!(Network::from_bytes(&vec![0; MAX_FILE_BYTES + 1]).unwrap_err(), FileError::TooLarge);
    assert_eq!(Network::from_bytes(b"hello, this is text").unwrap_err(), FileError::OtherFormat("ludo-rl evaluator"));
}

#[test]
fn a_whole_file_with_wrong_contents_is_refused_with_the_cause() {
    let refusal = |change: &dyn Fn(&mut TensorFile)| {
        let mut file = TensorFile::from_bytes(VERSION_1, "ludo-rl evaluator", 1).unwrap();
        change(&mut file);
        Network::from_bytes(&file.to_bytes()).unwrap_err().to_string()
    };
    assert!(refusal(&|file| file.set("format_version", 4)).contains("format version 4"));
    assert!(refusal(&|file| file.set("inputs_version", 9)).contains("inputs version 9"));
    assert!(refusal(&|file| file.set("players", 4)).contains("its layers are"));
    assert!(refusal(&|file| file.set("layers", "[626,999999999,4,2]")).contains("wide"));
    assert!(refusal(&|file| file.tensors.get_mut("output.bias").unwrap().1[0] = f32::NAN).contains("not finite"));
    assert!(refusal(&|file| drop(file.tensors.remove("hidden.bias"))).contains("lacks the tensor hidden.bias"));
}
