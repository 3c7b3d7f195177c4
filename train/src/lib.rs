//! Self-play training of Ludo evaluators: TD(λ) targets, a burn model and optimiser, and run folders.
//!
//! ```no_run
//! use ludo_eval::Silent;
//! use ludo_train::{Overrides, train};
//!
//! let overrides = Overrides::new().with("games", 50_000).with("players", 4);
//! let outcome = train(Some("runs/four".as_ref()), &overrides, false, &Silent)?;
//! println!("{}", outcome.evaluator.display());
//! # Ok::<(), ludo_eval::Error>(())
//! ```

mod attacker;
mod checkpoint;
mod data_set;
mod device;
mod distil;
mod events;
mod first_weights;
mod folder;
mod input_rows;
mod learner;
mod metrics;
mod model;
mod moments;
mod opponents;
mod partners;
mod random_rules;
mod replay;
mod resume;
mod run;
mod samples;
mod self_play;
mod settings;
mod source;
mod sources;
pub mod speed;
mod stream;
mod strength;
mod targets;
mod trainer;
mod training;

pub use attacker::attacker;
pub use data_set::DataSet;
pub use distil::{Distillation, Distilled};
pub use first_weights::draw as first_weights;
pub use input_rows::{InputRows, Rows};
pub use learner::{Learner, Pass};
pub use model::Model;
pub use moments::Moment;
pub use samples::Sample;
pub use settings::{Extension, Key, Overrides, Settings};
pub use source::SampleSource;
pub use training::{Outcome, Training, train};
