//! TensorBoard event files.
//!
//! tensorboard-rs's `SummaryWriter` drops its last events at exit and aborts on a write error,
//! so this uses its synchronous `RecordWriter`.

use protobuf::Message;
use std::io;
use tensorboard_proto::event::Event;
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary;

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

/// The whole events among `bytes`, as far as `last_step`.
pub(crate) fn up_to(mut bytes: &[u8], last_step: u64) -> io::Result<Vec<u8>> {
    const CHECKSUM_BYTES: usize = 4;
    // Each is its length, a checksum, its data and another checksum.
    let next_event = || {
        let (length, rest) = bytes.split_first_chunk()?;
        let (data, rest) = rest.get(CHECKSUM_BYTES..)?.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        bytes = rest.get(CHECKSUM_BYTES..)?;
        Event::parse_from_bytes(data).ok()
    };
    framed(std::iter::from_fn(next_event).filter(|event| event.get_step() as u64 <= last_step))
}

fn framed(events: impl IntoIterator<Item = Event>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = RecordWriter::new(&mut bytes);
    events.into_iter().try_for_each(|event| writer.write(&event.write_to_bytes()?))?;
    Ok(bytes)
}
