//! As much of FlatBuffers as Arrow's headers need.

/// Every field of a table gets this much room. Numbers are little-endian, so a reader that expects a
/// narrower one finds it there too, and all are aligned.
const SLOT: usize = 8;

pub(super) enum Node<'a> {
    /// A field of any whole type, which must not be negative.
    Number(i64),
    Text(&'a str),
    /// Fields in the order of their ids.
    Table(Vec<(usize, Node<'a>)>),
    Tables(Vec<Node<'a>>),
    /// A vector of structs of two 64-bit numbers.
    Pairs(Vec<[usize; 2]>),
}

impl Node<'_> {
    /// The buffer whose root is this table, padded to a multiple of eight bytes.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut out = vec![0; 4];
        self.write_for(0, &mut out);
        align(&mut out, 0);
        out
    }

    /// Appends it, and has the place at `slot` point to it. A number goes into the slot itself.
    fn write_for(&self, slot: usize, out: &mut Vec<u8>) {
        let open = |out: &mut Vec<u8>, first_word: usize| {
            let distance = (out.len() - slot) as u32;
            out[slot..slot + 4].copy_from_slice(&distance.to_le_bytes());
            out.extend((first_word as u32).to_le_bytes());
        };
        match self {
            Self::Number(number) => out[slot..slot + SLOT].copy_from_slice(&number.to_le_bytes()),
            Self::Text(text) => {
                align(out, 4);
                open(out, text.len());
                out.extend(text.bytes().chain([0]));
            }
            Self::Pairs(pairs) => {
                align(out, 4);
                open(out, pairs.len());
                out.extend(pairs.iter().flatten().flat_map(|it| (*it as u64).to_le_bytes()));
            }
            Self::Tables(tables) => {
                align(out, 4);
                open(out, tables.len());
                let first = out.len();
                out.resize(first + 4 * tables.len(), 0);
                tables.iter().zip(0..).for_each(|(it, place)| it.write_for(first + 4 * place, out));
            }
            Self::Table(fields) => {
                // A table starts with how far back its list of fields lies.
                let list = write_field_list(fields, out);
                align(out, 4);
                open(out, out.len() - list);
                let first = out.len();
                out.resize(first + SLOT * fields.len(), 0);
                for (place, (_, field)) in fields.iter().enumerate() {
                    field.write_for(first + SLOT * place, out);
                }
            }
        }
    }
}

/// Appends a vtable, which gives its own size, the table's, and the offset of each field. Says where.
fn write_field_list(fields: &[(usize, Node<'_>)], out: &mut Vec<u8>) -> usize {
    let mut offsets = vec![0; fields.last().map_or(0, |(id, _)| id + 1)];
    for (place, (id, _)) in fields.iter().enumerate() {
        offsets[*id] = 4 + SLOT * place;
    }
    align(out, 0);
    let start = out.len();
    let sizes = [4 + 2 * offsets.len(), 4 + SLOT * fields.len()];
    out.extend(sizes.iter().chain(&offsets).flat_map(|it| (*it as u16).to_le_bytes()));
    start
}

/// Pads it so that what follows `lead` more bytes starts at a multiple of eight.
fn align(out: &mut Vec<u8>, lead: usize) {
    out.resize((out.len() + lead).next_multiple_of(8) - lead, 0);
}
