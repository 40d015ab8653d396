//! The instructions of the interpreter: an accumulator, a stack for pending operands, and the state itself.
//!
//! Guards only read, and end in [`Op::Pass`] or [`Op::Block`]. Effects run on a copy of the state once their guard has
//! passed, and end in [`Op::Finish`]. Images store the numbers of these enums, so new variants go last, before the
//! [phrases](super::phrases).

use bytemuck::{CheckedBitPattern, NoUninit};

use super::operators::BinaryOp;
use super::phrases::with_phrases;

/// How a cell is laid out: little-endian, with no alignment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, CheckedBitPattern, NoUninit)]
#[repr(u8)]
pub(crate) enum Width {
    #[default]
    Byte,
    Short,
    SignedShort,
    Word,
}

impl Width {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn len(self) -> usize {
        match self {
            Self::Byte => 1,
            Self::Short | Self::SignedShort => 2,
            Self::Word => 4,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn read(self, bytes: &[u8], at: usize) -> i32 {
        #[cfg_attr(not(target_os = "none"), inline(always))]
        fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
            bytemuck::pod_read_unaligned(&bytes[at..at + N])
        }
        // Tests that nearly always go one way beat a jump table.
        if self == Self::Byte {
            bytes[at].into()
        } else if self == Self::Word {
            i32::from_le_bytes(array(bytes, at))
        } else {
            self.truncate(u16::from_le_bytes(array(bytes, at)).into(), -1)
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn write(self, bytes: &mut [u8], at: usize, value: i32) {
        if self == Self::Byte {
            bytes[at] = value as u8;
        } else if self == Self::Word {
            bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
        } else {
            bytes[at..at + 2].copy_from_slice(&(value as u16).to_le_bytes());
        }
    }

    /// What a cell of this width and mask reads after `value` is stored in it.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn truncate(self, value: i32, mask: i32) -> i32 {
        if self == Self::SignedShort { (value as i16).into() } else { value & mask }
    }
}

macro_rules! define_op {
    ($($phrase:ident = $($op:ident)+;)*) => {
        /// In the comments, `A` is the accumulator and the other names are fields of the [`Instruction`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, CheckedBitPattern, NoUninit)]
        #[repr(u8)]
        pub(crate) enum Op {
            Block,
            Pass,
            /// The step ends at location `target`; the process keeps control if `value` is 1.
            Finish,
            /// A fault: no transition of a sequence is enabled.
            Stuck,

            Constant,
            Push,
            LoadByte,
            Load,
            /// Loads element A of an array of `target` bytes.
            LoadByteElement,
            LoadElement,
            /// Loads element A of the array at `offset` in the frame whose base is popped.
            LoadRemote,
            /// Faults unless A is below `target`.
            CheckIndex,
            /// Checks A likewise, and adds the popped index times `target`.
            NextIndex,

            AddConstant,
            WithConstant,
            WithByte,
            /// The popped value is the left operand.
            WithPopped,

            Jump,
            /// Jumps if A less `value` is at most `offset`, both taken as unsigned.
            JumpIfInside,
            JumpIfOutside,
            /// Jumps if the byte, less the low byte of `value` and wrapped, is at most the next byte of `value`.
            JumpIfByteInside,
            /// Jumps if `operator` gives 0 for A and the byte.
            JumpUnlessWithByte,

            SetByte,
            /// Stores A under the mask `value`.
            StoreByte,
            Store,
            /// Stores A in the element whose index is popped, of `target` elements.
            StoreElement,
            /// Stores A in all `target` elements.
            Fill,

            /// The assertion of statement `value` is false.
            Fail,
            /// Pops `target` values for print number `value`.
            Print,
            /// Statement `value` is reached.
            Mark,
            /// A sequence is about to go back to location `target`. That counts as `value` laps.
            Loop,

            /// The channel instructions take the channel in A.
            Length,
            IsFull,
            /// Jumps if the channel is full. Outside a sequence, which `value` 1 marks, a rendezvous ends the guard.
            CanSend,
            /// Sends `target` popped values; `value` holds [`SORTED`] and [`IN_SEQUENCE`].
            Send,
            /// Jumps unless there is a message to look at.
            HasMessage,
            /// Jumps unless pattern `value` finds a message.
            Find,
            /// Like `Find`, and the message becomes the one that `Field` reads.
            Take,
            Field,
            /// The channel of the message on offer, or 0.
            Offered,

            OwnProcess,
            Timeout,
            NoProgress,
            /// For template `value`.
            FirstProcess,
            /// The instructions about another process take its number in A. This one gives its location, or -1.
            LocationOf,
            LocationNumber,
            /// The base of its frame; or jumps with 0 unless it is of template `value`.
            FrameOf,
            Enabled,
            Priority,
            /// Gives the popped process the priority A.
            SetPriority,
            /// Starts template `value` at priority `target`, popping its arguments.
            Spawn,

            $(
                #[cfg(feature = "alloc")]
                $phrase,
            )*
        }
    };
}

with_phrases!(define_op);

pub(crate) const SORTED: i32 = 1;
pub(crate) const IN_SEQUENCE: i32 = 2;

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct Instruction {
    pub op: Op,
    pub width: Width,
    pub operator: BinaryOp,
    /// A mask for the base of the frame: -1 if `offset` is from there, and 0 if from the start of the state.
    pub local: i8,
    pub offset: u32,
    pub value: i32,
    pub target: u32,
}

const _: () = assert!(size_of::<Instruction>() == 16);
