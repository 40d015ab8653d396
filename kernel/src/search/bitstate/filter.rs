//! A set that keeps three bits for each member, all in one cache line, and so may take a stranger for one.

use crate::memory::{Block, Full, Workspace};

const LINE: usize = 64;
const BITS: u32 = 3;
/// The bytes that one step clears.
const CHUNK: usize = 1 << 13;
/// The unit in which missed members are counted.
const WHOLE: f32 = (1 << 24) as f32;

#[derive(Debug, Default)]
pub(super) struct Filter {
    block: Block,
    pub bytes: usize,
    uncleared: usize,
    ones: u64,
    missed: u64,
}

impl Filter {
    pub fn new(workspace: &mut Workspace, bytes: usize) -> Result<Self, Full> {
        let (mut block, bytes) = (Block::default(), (bytes / LINE).clamp(1, u32::MAX as usize) * LINE);
        block.reserve(workspace, bytes)?;
        Ok(Self { block, bytes, uncleared: bytes, ones: 0, missed: 0 })
    }

    /// Spends this step on clearing, unless it is ready.
    pub fn clears(&mut self, workspace: &mut Workspace) -> bool {
        let count = CHUNK.min(self.uncleared);
        self.uncleared -= count;
        self.block.zero(workspace, self.uncleared, count);
        count > 0
    }

    /// The address and the mask of each bit.
    #[inline(always)]
    fn bits(&self, workspace: &Workspace, hash: u64) -> impl Iterator<Item = (usize, u8)> + use<> {
        let line = self.block.address(workspace, (((hash >> 32) * (self.bytes / LINE) as u64) >> 32) as usize * LINE);
        (0..BITS)
            .map(move |index| (hash >> (9 * index)) as usize)
            .map(move |bit| (line + bit / 8 % LINE, 1 << (bit % 8)))
    }

    #[inline(always)]
    pub fn contains(&self, workspace: &Workspace, hash: u64) -> bool {
        self.bits(workspace, hash).all(|(address, mask)| workspace.read::<u8>(address) & mask != 0)
    }

    /// For each stranger that it notices, it is expected to miss `p / (1 - p)`, where `p` is the chance of a mistake.
    pub fn insert(&mut self, workspace: &mut Workspace, hash: u64) {
        let fill = self.fill().min(0.999);
        let mistake = fill * fill * fill;
        self.missed = self.missed.saturating_add((mistake / (1.0 - mistake) * WHOLE) as u64);
        for (address, mask) in self.bits(workspace, hash) {
            let byte: u8 = workspace.read(address);
            self.ones += u64::from(byte & mask == 0);
            workspace.write(address, byte | mask);
        }
    }

    /// The share of its bits that are set.
    pub fn fill(&self) -> f32 {
        self.ones as f32 / (self.bytes.max(1) as f32 * 8.0)
    }

    /// How many strangers it has probably taken for members.
    pub fn missed(&self) -> f32 {
        self.missed as f32 / WHOLE
    }

    pub fn release(&mut self, workspace: &mut Workspace) {
        self.block.release(workspace);
    }
}
