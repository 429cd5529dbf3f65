//! The log again, as a file of events that TensorBoard reads.
//!
//! That is a run of TFRecords, each of which holds an `Event` as a protocol buffer.

use std::fs::OpenOptions;
use std::io::Write;
use std::time::SystemTime;

use crate::files::EVENTS;
use crate::{Epoch, Error, Folder, Result};

/// Where the first event's time lies: after its record's length and checksum, and its own tag.
const START: std::ops::Range<usize> = 13..21;

impl Folder {
    /// TensorBoard keeps the file open, so new epochs are appended where that is possible.
    pub(crate) fn write_events(&mut self, epochs: &[Epoch]) -> Result<()> {
        let old = self.read(EVENTS)?.unwrap_or_default();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let start = old.get(START).and_then(|it| it.try_into().ok()).map(f64::from_le_bytes);
        let new =
            encode(start.unwrap_or(now - epochs.iter().map(|it| it.seconds).sum::<f64>()), epochs);
        match new.strip_prefix(&*old).filter(|_| !old.is_empty()) {
            Some([]) => Ok(()),
            Some(more) => {
                let path = &self.path(EVENTS);
                let file = OpenOptions::new().append(true).open(path);
                file.and_then(|mut file| file.write_all(more)).map_err(Error::at(path))
            }
            None => self.write(EVENTS, &new),
        }
    }
}

fn encode(mut time: f64, epochs: &[Epoch]) -> Vec<u8> {
    let mut file = record(time, &field(3, b"brain.Event:2"));
    for &Epoch { epoch, loss, rate, accuracy, seconds, images_per_second, .. } in epochs {
        let scalars = [
            ("loss", Some(loss)),
            ("accuracy", accuracy),
            ("rate", Some(rate.into())),
            ("images_per_second", Some(images_per_second)),
        ];
        let scalar = |(tag, value): (&str, Option<f64>)| {
            let value = [&[0x15], &(value? as f32).to_le_bytes()[..]].concat();
            Some(field(1, &[field(1, tag.as_bytes()), value].concat()))
        };
        let summary: Vec<_> = scalars.into_iter().filter_map(scalar).flatten().collect();
        time += seconds;
        file.extend(record(time, &[vec![0x10], varint(epoch), field(5, &summary)].concat()));
    }
    file
}

/// An event at this `time`, with the `rest` of its fields.
fn record(time: f64, rest: &[u8]) -> Vec<u8> {
    let sealed = |bytes: &[u8]| {
        let checksum = crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8);
        [bytes, &checksum.to_le_bytes()].concat()
    };
    let event = [&[0x09], &time.to_le_bytes()[..], rest].concat();
    [sealed(&(event.len() as u64).to_le_bytes()), sealed(&event)].concat()
}

fn field(number: u8, contents: &[u8]) -> Vec<u8> {
    [&[number << 3 | 2], &varint(contents.len())[..], contents].concat()
}

fn varint(value: usize) -> Vec<u8> {
    if value < 128 {
        vec![value as u8]
    } else {
        [vec![value as u8 | 128], varint(value >> 7)].concat()
    }
}
