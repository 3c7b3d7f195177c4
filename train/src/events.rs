//! TensorBoard event files.
//!
//! tensorboard-rs's `SummaryWriter` drops its last events at exit and aborts on a write error,
//! so this uses its synchronous `RecordWriter`.

use protobuf::Message;
use std::io;
use tensorboard_proto::event::Event;
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary;

/// How TensorBoard knows its files, and how we know ours among them.
pub(crate) const FILE_PREFIX: &str = "events.out.tfevents.ludo.";

/// The bytes that start a file.
pub(crate) fn header(wall_time: f64) -> io::Result<Vec<u8>> {
    let mut event = Event::new();
    event.set_wall_time(wall_time);
    event.set_file_version("brain.Event:2".to_owned());
    framed([event])
}

/// The bytes that log each tag's value at `step`.
pub(crate) fn scalars(wall_time: f64, step: u64, values: &[(&str, f64)]) -> io::Result<Vec<u8>> {
    framed(values.iter().map(|&(tag, value)| {
        let mut event = Event::new();
        event.set_wall_time(wall_time);
        event.set_step(step as i64);
        event.set_summary(summary::scalar(tag, value as f32));
        event
    }))
}

fn framed(events: impl IntoIterator<Item = Event>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = RecordWriter::new(&mut bytes);
    events.into_iter().try_for_each(|event| writer.write(&event.write_to_bytes()?))?;
    Ok(bytes)
}
