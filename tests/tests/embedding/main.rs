//! The kernel as a library: models as text, machines written in Rust, the run-time monitor, and the memory budget.

mod budget;
mod monitor;
mod text;
mod typed;
mod typed_graphs;

/// The bytes of compiled formulas after `change` to their body, with the checksum made right again.
fn forged(bytes: &[u8], change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut body = bytes[18..].to_vec();
    change(&mut body);
    [&bytes[..10], &xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes(), &body].concat()
}
