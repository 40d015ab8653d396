//! Runs of instructions that the interpreter executes with one dispatch.
//!
//! A phrase replaces only the operation of its first instruction. The others stay where they are and supply their
//! operands, so no address changes and a jump may enter anywhere. Images hold none: firmware has no flash for them.

#[cfg(feature = "alloc")]
use super::bytecode::{Instruction, Op};

/// Calls a macro with each phrase and its operations. One that begins with another comes before it.
macro_rules! with_phrases {
    ($then:ident) => {
        $then! {
            ElementInside = LoadByte LoadByteElement JumpIfInside;
            ElementOutside = LoadByte LoadByteElement JumpIfOutside;
            Element = LoadByte LoadByteElement;
            CountAndFinish = LoadByte AddConstant StoreByte Finish;
            Count = LoadByte AddConstant StoreByte;
            SumWithConstant = LoadByte AddConstant WithConstant;
            Sum = LoadByte AddConstant;
            ByteWithConstant = LoadByte WithConstant;
            ByteWithByte = LoadByte WithByte;
            CompareBytes = LoadByte JumpUnlessWithByte;
            CopyByte = LoadByte StoreByte;
            PushByte = LoadByte Push;
            PushLoaded = Load Push;
            PushConstant = Constant Push;
            SetTwoBytes = SetByte SetByte;
            SetAndFinish = SetByte Finish;
            StoreAndFinish = StoreByte Finish;
            PickChannel = CheckIndex AddConstant;
            OwnPlusConstant = OwnProcess AddConstant;
            SendToConstant = Constant Send;
            SendToByte = LoadByte Send;
            TakeFromConstant = Constant Take;
            TakeFromByte = LoadByte Take;
            FindInByte = LoadByte Find;
            CanSendToByte = LoadByte CanSend;
            LengthOfByte = LoadByte Length;
            IsByteFull = LoadByte IsFull;
            FieldAndFinish = Field StoreByte Finish;
            FieldToByte = Field StoreByte;
            FieldToCell = Field Store;
            LastByteTest = JumpIfByteInside Pass;
            TwoByteTests = JumpIfByteInside JumpIfByteInside;
        }
    };
}

pub(crate) use with_phrases;

macro_rules! list_phrases {
    ($($phrase:ident = $($op:ident)+;)*) => {
        #[cfg(feature = "alloc")]
        const PHRASES: &[(Op, &[Op])] = &[$((Op::$phrase, &[$(Op::$op),+])),*];
    };
}

with_phrases!(list_phrases);

/// Marks where each phrase begins.
#[cfg(feature = "alloc")]
pub(crate) fn mark(code: &mut [Instruction]) {
    for address in 0..code.len() {
        let begins = |ops: &[Op]| code[address..].iter().map(|it| &it.op).take(ops.len()).eq(ops);
        if let Some(&(phrase, _)) = PHRASES.iter().find(|(_, ops)| begins(ops)) {
            code[address].op = phrase;
        }
    }
}

/// The operation that a phrase replaced, or any other itself.
#[cfg(feature = "alloc")]
pub(crate) fn unmarked(op: Op) -> Op {
    PHRASES.iter().find(|&&(phrase, _)| phrase == op).map_or(op, |(_, ops)| ops[0])
}
