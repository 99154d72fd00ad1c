//! The source of every random choice, so that property tests and fuzzers share their generators.

/// What every fixed seed is XORed with: `RUST_ULPCMP_SEED`, or 0.
pub fn seed() -> u64 {
    std::env::var_os("RUST_ULPCMP_SEED").map_or(0, |seed| {
        let number = seed.to_str().and_then(|seed| seed.parse().ok());
        number.expect("RUST_ULPCMP_SEED is a whole number below 2^64")
    })
}

/// Reads choices from a tape, which a fuzzer mutates or proptest shrinks, and then from a generator.
pub struct Dice<'a> {
    tape: &'a [u8],
    state: u64,
}

impl<'a> Dice<'a> {
    /// The tape seeds the generator, except for a fuzzer, whose every mutation would then make a new case.
    pub fn new(tape: &'a [u8]) -> Self {
        let state = if cfg!(fuzzing) {
            0
        } else {
            Self::hashed(tape).state
        };
        Self { tape, state }
    }

    /// Dice that any change to `tape` throws anew. A fuzzer cannot steer them, so what they make rare
    /// stays rare: long cases, which it would favour for their coverage.
    pub fn hashed(tape: &[u8]) -> Self {
        let fnv = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let state = tape.iter().fold(0xcbf2_9ce4_8422_2325, fnv);
        Self { tape: &[], state }
    }

    /// Dice without a tape. `RUST_ULPCMP_SEED` changes what they give.
    pub fn seeded(fixed: u64) -> Self {
        let state = fixed ^ seed();
        Self { tape: &[], state }
    }

    /// Dice for bulk data, which would use up the tape.
    pub fn fork(&mut self) -> Dice<'static> {
        let state = self.draw(4);
        Dice { tape: &[], state }
    }

    /// Dice that read the end of the tape, and move no choice of these.
    pub fn aside(&self) -> Self {
        let tape = &self.tape[self.tape.len().saturating_sub(16)..];
        Self {
            tape,
            state: !self.state,
        }
    }

    /// Gives `choose` a fixed stretch of a fuzzer's tape, so that what it draws moves no later choice.
    pub fn section<T>(&mut self, bytes: usize, choose: impl FnOnce(&mut Self) -> T) -> T {
        if !cfg!(fuzzing) {
            return choose(self);
        }
        let (own, rest) = self.tape.split_at(bytes.min(self.tape.len()));
        self.tape = own;
        let chosen = choose(self);
        self.tape = rest;
        chosen
    }

    fn draw(&mut self, bytes: usize) -> u64 {
        if let Some(taken) = self.tape.split_off(..bytes) {
            return taken
                .iter()
                .fold(0, |all, &byte| all << 8 | u64::from(byte));
        }
        // SplitMix64.
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn bits(&mut self) -> u64 {
        self.draw(8)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.draw(if count <= 64 { 1 } else { 3 }) % count as u64) as usize
    }

    /// False on a tape of zeros, so that shrinking turns options off.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// From `-reach` to `reach`.
    pub fn around(&mut self, reach: usize) -> i64 {
        self.below(2 * reach + 1) as i64 - reach as i64
    }

    /// A number whose length in bits is uniform, up to `bits`.
    pub fn magnitude(&mut self, bits: u32) -> u64 {
        let length = 1 + self.below(bits as usize) as u32;
        self.bits() >> (64 - length)
    }

    /// From 0 to 1.
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}
