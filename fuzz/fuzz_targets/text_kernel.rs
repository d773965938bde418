//! Any text kernel is refused or read, and whatever is then asked of it gives an answer or an error.
#![no_main]

use merlin_core::time::Timestamp;
use merlin_geometry::Sky;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernel.tf");
    // A meta-kernel would have the fuzzer open any file of the machine.
    let mut kernel = [b"\\begindata\n", text].concat();
    if text.windows(7).any(|word| word == b"TO_LOAD") {
        kernel.retain(|byte| !b"/\\".contains(byte));
        kernel.insert(0, b'\\');
    }
    std::fs::write(&path, kernel).unwrap();
    match Sky::read(&[&path]) {
        Ok(sky) => {
            assert!(sky.body("A").is_err(), "text alone cannot place a body");
            for frame in ["A", "IAU_MARS", "EARTH_FIXED"] {
                if let Err(error) = sky.rotation(frame, Timestamp::UNIX_EPOCH) {
                    assert!(error.to_string().contains("kernel.tf"), "{error}");
                }
            }
        }
        Err(error) => assert!(error.to_string().contains("kernel.tf"), "{error}"),
    }
});
