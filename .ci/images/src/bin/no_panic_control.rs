//! Must fail to link, which shows that `no_panic` can: one index here may be out of bounds.

#![no_std]
#![no_main]

images::forbid_panics!();

#[cortex_m_rt::entry]
fn main() -> ! {
    loop {
        images::link!(|e: f32, a: f32, tolerance| ulpcmp::all_close(&e[1..], a, tolerance));
    }
}
