//! Grids that are no text: PNG and Netpbm pictures, and NumPy's arrays.

use std::{
    fmt::Display,
    io::{BufReader, Cursor, Read},
};

use image::{
    ImageDecoder,
    codecs::{png::PngDecoder, pnm::PnmDecoder},
};
use npyz::{NpyFile, Order};

use super::{
    grid::{Cell, Memo},
    legend::Legend,
    text::{limits, lines::Input},
};
use crate::cli::failure::{Failure, Result};

/// A small file may decode to any size, so these are checked first.
const MOST_SQUARES: u64 = 100_000_000;
const MOST_PIXEL_BYTES: u64 = 4 * MOST_SQUARES;

/// The rows and columns, and the cells from the top line down.
type Raster<T> = ([usize; 2], Vec<T>);

/// Tells the format from the first bytes. For any other it gives `None`, and leaves `input` whole.
pub(super) fn read<T: Cell>(input: &mut Input, legend: &Legend) -> Result<Option<Raster<T>>> {
    let mut start = Vec::new();
    input.by_ref().take(512).read_to_end(&mut start).map_err(unreadable)?;
    *input = Box::new(
        Cursor::new(start.clone()).chain(std::mem::replace(input, Box::new(std::io::empty()))),
    );
    let whole = |input: &mut Input| {
        let mut bytes = Vec::new();
        input.take(limits::HELD as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        (bytes.len() <= limits::HELD)
            .then_some(Cursor::new(bytes))
            .ok_or_else(|| limits::too_long("the file", limits::HELD))
    };
    let raster = match start[..] {
        [0x89, b'P', b'N', b'G', ..] => {
            // The header has the bits of a sample, and then 0 for greys.
            let white =
                if let Some(&[bits @ ..8, 0]) = start.get(24..26) { (1 << bits) - 1 } else { 255 };
            picture(PngDecoder::new(whole(input)?).map_err(unreadable)?, [0, white], legend)
        }
        [b'P', kind @ b'1'..=b'6', b'\n' | b'\r' | b' ', ..] => {
            let decoder = PnmDecoder::new(whole(input)?).map_err(unreadable)?;
            let white = decoder.header().maximal_sample().min(255) as usize;
            picture(decoder, if b"14".contains(&kind) { [1, 0] } else { [0, white] }, legend)
        }
        // The header's parser takes exponential time over nested brackets, which a plain array lacks.
        [0x93, b'N', b'U', b'M', b'P', b'Y', major, _, low, high, ref rest @ ..] => {
            let header =
                rest.get(..usize::from(u16::from_le_bytes([low, high]))).filter(|_| major == 1);
            let brackets =
                header.map(|header| header.iter().filter(|byte| b"{[(".contains(byte)).count());
            brackets
                .filter(|&count| count == 2)
                .ok_or_else(|| unreadable("it is no plain array of numbers"))?;
            array(
                NpyFile::new(BufReader::with_capacity(1 << 16, input)).map_err(unreadable)?,
                legend,
            )
        }
        _ => return Ok(None),
    };
    raster.map(Some)
}

fn unreadable(cause: impl Display) -> Failure {
    Failure::bad_input(format!("can't read the file: {cause}"))
}

fn plane([rows, cols]: [u64; 2]) -> Result<[usize; 2]> {
    match rows.saturating_mul(cols) {
        0 => Err(unreadable("it has no squares")),
        1..=MOST_SQUARES => Ok([rows as usize, cols as usize]),
        _ => Err(Failure::no_answer(format!(
            "the grid is {rows}x{cols}; the limit is {} million squares",
            MOST_SQUARES / 1_000_000
        ))),
    }
}

fn fault_at(index: usize, cols: usize, cause: impl Display) -> Failure {
    Failure::bad_input(format!("row {}, column {}: {cause}", index / cols + 1, index % cols + 1))
}

/// `black` and `white` are the file's own numbers, which the decoder scales to 0 and 255.
fn picture<T: Cell>(
    decoder: impl ImageDecoder,
    [black, white]: [usize; 2],
    legend: &Legend,
) -> Result<Raster<T>> {
    let (cols, rows) = decoder.dimensions();
    let plane = plane([rows.into(), cols.into()])?;
    if decoder.total_bytes() > MOST_PIXEL_BYTES {
        let most = MOST_PIXEL_BYTES / 1_000_000;
        return Err(Failure::no_answer(format!(
            "the picture is too large; the limit is {most} MB of pixels"
        )));
    }
    let colour = decoder.color_type();
    let depth = usize::from(colour.bytes_per_pixel() / colour.channel_count());
    let mut bytes = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut bytes).map_err(unreadable)?;
    let greys: [_; 256] = std::array::from_fn(|grey| {
        let levels = [(grey * white + (255 - grey) * black + 127) / 255, grey]
            .map(|level| level.to_string());
        let shade = if grey < 128 { "dark" } else { "light" };
        let is_number =
            !T::IS_SHADED || legend.other(&levels[0]).is_some() && legend.named(shade).is_none();
        let named = levels.iter().find(|level| T::IS_SHADED && legend.named(level).is_some());
        T::read(named.or(is_number.then_some(&levels[0])).map_or(shade, String::as_str), legend)
    });
    let mut cells = Vec::with_capacity(plane[0] * plane[1]);
    for pixel in bytes.chunks_exact(colour.bytes_per_pixel().into()) {
        let high = usize::from(depth > 1 && cfg!(target_endian = "little"));
        let channel = |at: usize| usize::from(pixel[at * depth + high]);
        let [red, green, blue] =
            if colour.has_color() { [0, 1, 2].map(channel) } else { [channel(0); 3] };
        let alpha =
            if colour.has_alpha() { channel(usize::from(colour.channel_count()) - 1) } else { 255 };
        if !T::IS_SHADED && (depth, red, blue, alpha) != (1, green, green, 255) {
            return Err(fault_at(
                cells.len(),
                plane[1],
                format!("a picture of {} needs opaque 8-bit greys", T::WHOLE),
            ));
        }
        // Luma by Rec. 601, as on white paper.
        let grey = if alpha < 128 { 255 } else { (77 * red + 150 * green + 29 * blue) >> 8 };
        cells.push(*greys[grey].as_ref().map_err(|cause| fault_at(cells.len(), plane[1], cause))?);
    }
    Ok((plane, cells))
}

fn array<T: Cell, R: Read>(mut file: NpyFile<R>, legend: &Legend) -> Result<Raster<T>> {
    let &[rows, cols] = file.shape() else {
        return Err(unreadable(format!(
            "the array has {} dimensions, and needs 2",
            file.shape().len()
        )));
    };
    let plane @ [rows, cols] = plane([rows, cols])?;
    let is_by_column = file.order() == Order::Fortran;
    let mut cells = vec![T::default(); rows * cols];
    let mut memo = Memo::new();
    macro_rules! read_as {
        ($($number:ty $(as $whole:ty)?),*) => {$(
            file = match file.try_data::<$number>() {
                Ok(values) => {
                    for (at, value) in values.enumerate() {
                        let value = value.map_err(unreadable)? $(as $whole)?;
                        let index = if is_by_column { at % rows * cols + at / rows } else { at };
                        let read = || T::read(&value.to_string(), legend).map_err(|cause| fault_at(index, cols, cause));
                        cells[index] = memo.get((value as f64).to_bits(), read)?;
                    }
                    return Ok((plane, cells));
                }
                Err(file) => file,
            };
        )*};
    }
    read_as!(bool as u8, u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);
    Err(unreadable(format!(
        "the array has {}, and needs numbers of another type, such as float32",
        file.dtype().descr()
    )))
}
