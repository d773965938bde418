//! Arrow's IPC stream, one record batch at a time.
//!
//! The arrow crates would take longer to compile than all the rest of a mission, and five types of
//! column need little of the format. The numbers here are those of `Message.fbs` and `Schema.fbs`.

mod flatbuffer;

use std::io::{self, Write};

use super::{ColumnType, Datum};
use flatbuffer::Node;

/// About how much data a batch gathers in memory.
const BATCH_BYTES: usize = 8 << 20;

/// It opens each message, and with a length of zero ends the stream.
const CONTINUATION: [u8; 4] = [0xff; 4];

const METADATA_V5: i64 = 4;
const SCHEMA: i64 = 1;
const RECORD_BATCH: i64 = 3;

pub(super) struct Writer<W> {
    out: W,
    columns: Vec<Column>,
    rows: usize,
    bytes: usize,
}

struct Column {
    kind: ColumnType,
    nulls: usize,
    /// A bit for each row.
    present: Vec<u8>,
    /// Bits, numbers, or for text the offset at which each entry starts.
    values: Vec<u8>,
    text: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(mut out: W, names: &[&str], types: &[ColumnType]) -> io::Result<Self> {
        let fields = names.iter().zip(types).map(|(name, kind)| field(name, *kind)).collect();
        write_message(&mut out, SCHEMA, Node::Table(vec![(1, Node::Tables(fields))]), 0)?;
        let columns = types.iter().map(|kind| Column::new(*kind)).collect();
        Ok(Self { out, columns, rows: 0, bytes: 0 })
    }

    pub(super) fn push(&mut self, row: &[Datum<'_>]) -> io::Result<()> {
        for (column, datum) in self.columns.iter_mut().zip(row) {
            column.push(self.rows, *datum);
            self.bytes +=
                size_of::<i64>() + if let Datum::Text(text) = datum { text.len() } else { 0 };
        }
        self.rows += 1;
        if self.bytes >= BATCH_BYTES { self.write_batch() } else { Ok(()) }
    }

    pub(super) fn finish(mut self) -> io::Result<W> {
        if self.rows > 0 {
            self.write_batch()?;
        }
        self.out.write_all(&[CONTINUATION, [0; 4]].concat())?;
        Ok(self.out)
    }

    fn write_batch(&mut self) -> io::Result<()> {
        let (mut buffers, mut places, mut length) = (Vec::new(), Vec::new(), 0);
        let nodes = self.columns.iter().map(|column| [self.rows, column.nulls]).collect();
        for Column { kind, present, values, text, .. } in &mut self.columns {
            let is_text = *kind == ColumnType::Text;
            if is_text {
                values.extend((text.len() as u64).to_le_bytes());
            }
            buffers.extend([present, values].into_iter().chain(is_text.then_some(text)));
        }
        for buffer in &mut buffers {
            places.push([length, buffer.len()]);
            buffer.resize(buffer.len().next_multiple_of(8), 0);
            length += buffer.len();
        }
        let batch = vec![
            (0, Node::Number(self.rows as i64)),
            (1, Node::Pairs(nodes)),
            (2, Node::Pairs(places)),
        ];
        write_message(&mut self.out, RECORD_BATCH, Node::Table(batch), length)?;
        for buffer in buffers {
            self.out.write_all(buffer)?;
            buffer.clear();
        }
        self.columns.iter_mut().for_each(|column| column.nulls = 0);
        (self.rows, self.bytes) = (0, 0);
        Ok(())
    }
}

impl Column {
    fn new(kind: ColumnType) -> Self {
        Self { kind, nulls: 0, present: Vec::new(), values: Vec::new(), text: Vec::new() }
    }

    #[inline]
    fn push(&mut self, row: usize, datum: Datum<'_>) {
        let is_null = matches!(datum, Datum::Null);
        self.nulls += usize::from(is_null);
        push_bit(&mut self.present, row, !is_null);
        let word = match (self.kind, datum) {
            (ColumnType::Bool, _) => {
                return push_bit(&mut self.values, row, datum == Datum::Bool(true));
            }
            (ColumnType::Text, _) => self.text.len() as u64,
            (_, Datum::Int(whole)) => whole.cast_unsigned(),
            (_, Datum::Real(real)) => real.to_bits(),
            (_, Datum::Timestamp(date)) => date.as_microsecond().cast_unsigned(),
            _ => 0,
        };
        self.values.extend_from_slice(&word.to_le_bytes());
        if let Datum::Text(text) = datum {
            self.text.extend_from_slice(text.as_bytes());
        }
    }
}

#[inline]
fn push_bit(bits: &mut Vec<u8>, place: usize, is_set: bool) {
    if place.is_multiple_of(8) {
        bits.push(0);
    }
    bits[place / 8] |= u8::from(is_set) << (place % 8);
}

fn field(name: &str, kind: ColumnType) -> Node<'_> {
    const DOUBLE: i64 = 2;
    const MICROSECOND: i64 = 2;
    let (code, details) = match kind {
        ColumnType::Int => (2, vec![(0, Node::Number(64)), (1, Node::Number(true.into()))]),
        ColumnType::Real => (3, vec![(0, Node::Number(DOUBLE))]),
        ColumnType::Bool => (6, Vec::new()),
        ColumnType::Timestamp => (10, vec![(0, Node::Number(MICROSECOND)), (1, Node::Text("UTC"))]),
        // This is `LargeUtf8`, whose offsets cannot overflow.
        ColumnType::Text => (20, Vec::new()),
    };
    let (is_nullable, children) = (Node::Number(true.into()), Node::Tables(Vec::new()));
    Node::Table(vec![
        (0, Node::Text(name)),
        (1, is_nullable),
        (2, Node::Number(code)),
        (3, Node::Table(details)),
        (5, children),
    ])
}

fn write_message(out: &mut impl Write, kind: i64, header: Node<'_>, body: usize) -> io::Result<()> {
    let message = Node::Table(vec![
        (0, Node::Number(METADATA_V5)),
        (1, Node::Number(kind)),
        (2, header),
        (3, Node::Number(body as i64)),
    ]);
    let bytes = message.to_bytes();
    out.write_all(&[CONTINUATION, (bytes.len() as u32).to_le_bytes()].concat())?;
    out.write_all(&bytes)
}
