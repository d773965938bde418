//! Any binary kernel gives finite positions or an error that names it.
#![no_main]

use merlin_geometry::Sky;

/// A sound file with one segment, whose type and numbers are the fuzzer's. Most of the numbers that
/// give a segment its structure are small and whole, so most bytes become such numbers.
fn with_segment(data_type: u8, mut data: &[u8]) -> Vec<u8> {
    let mut numbers = Vec::new();
    while let [first, rest @ ..] = data {
        let number;
        (number, data) = match rest.split_first_chunk() {
            Some((bytes, rest)) if *first == u8::MAX => (f64::from_le_bytes(*bytes), rest),
            _ => (f64::from(first.cast_signed()), rest),
        };
        numbers.extend(number.to_le_bytes());
    }
    let mut file = vec![0; 3072];
    let codes = [-9, 0, 1, i32::from(data_type), 385, 384 + numbers.len() as i32 / 8];
    let mut put = |place: usize, bytes: &[u8]| file[place..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"DAF/SPK \x02\0\0\0\x06");
    put(76, &[2]);
    put(1040, [1.0, -100.0, 100.0].map(f64::to_le_bytes).as_flattened());
    put(1064, codes.map(i32::to_le_bytes).as_flattened());
    [file, numbers].concat()
}

libfuzzer_sys::fuzz_target!(|input: (u8, [(u16, u8); 2], &[u8])| {
    let (data_type, slips, data) = input;
    let mut file = with_segment(data_type % 22, data);
    for (place, byte) in slips {
        if let Some(old) = file.get_mut(usize::from(place)) {
            *old = byte;
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernel.bsp");
    std::fs::write(&path, file).unwrap();
    let state = Sky::read(&[&path]).and_then(|sky| {
        sky.body("0")?.toward(&sky.body("-9")?).state("2000-01-01T11:59:00Z".parse().unwrap())
    });
    match state {
        Ok(state) => assert!(state.position.iter().chain(&state.velocity).all(|it| it.is_finite())),
        Err(error) => assert!(error.to_string().contains("kernel.bsp"), "{error}"),
    }
});
