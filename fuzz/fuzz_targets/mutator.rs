//! Most changes of bytes only break the syntax. Half of these swap a number for an awkward one, and so reach the physics.

const NUMBERS: [&str; 24] = [
    "0", "1", "-1", "0.5", "2", "90", "180", "360", "1e-300", "1e-9", "1e-6", "1e-4", "1e-3", "0.01", "100", "1e3",
    "1e4", "1e5", "1e6", "-1e6", "1e9", "1e12", "1e15", "inf",
];

/// `None` if there is no number, or no room.
fn swap_a_number(data: &mut [u8], size: usize, room: usize, seed: usize) -> Option<usize> {
    let is_numeric = |byte: &u8| b"0123456789.e-".contains(byte);
    let starts = |&at: &usize| b" [,=".contains(&data[at - 1]) && (data[at].is_ascii_digit() || data[at] == b'-');
    let starts: Vec<usize> = (1..size).filter(starts).collect();
    let start = starts[(seed >> 8).checked_rem(starts.len())?];
    let end = start + data[start..size].iter().take_while(|byte| is_numeric(byte)).count();
    let changed = [&data[..start], NUMBERS[(seed >> 1) % NUMBERS.len()].as_bytes(), &data[end..size]].concat();
    data[..room].get_mut(..changed.len())?.copy_from_slice(&changed);
    Some(changed.len())
}

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    let swapped = if seed.is_multiple_of(2) { swap_a_number(data, size, room, seed as usize) } else { None };
    swapped.unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, room))
});
