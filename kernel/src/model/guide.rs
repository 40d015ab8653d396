//! What directed search knows of a model beyond its code: tables that say how far a state is from a violation.
//!
//! The estimates are those of HSF-SPIN: steps in a process's control graph, plus how far a formula is from true.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};

use super::operators::BinaryOp;
use super::program::{NONE, Span};

/// Every table may be empty, which leaves a search without that hint.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Guide<'a> {
    /// For each statement, the first with the same file, line and text.
    pub actions: &'a [u32],
    /// For each location, the ways to an assertion, to a place that no process can leave, and for a claim to accept.
    pub to_assertions: &'a [Leads],
    pub to_dead_ends: &'a [Leads],
    pub to_acceptance: &'a [Leads],
    pub gauges: &'a [PackedGauge],
    /// The gauge of each proposition.
    pub propositions: &'a [u32],
}

/// The nearest first.
pub(crate) type Leads = [Lead; 4];

/// A way through the control graph to something of interest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lead {
    pub steps: u32,
    /// What must be true there, or [`NONE`].
    pub gauge: u32,
}

impl Lead {
    pub const NOWHERE: Self = Self { steps: u32::MAX, gauge: NONE };
}

/// A formula, in a form that can say how far it is from either truth value. Gauges nest to a small fixed depth.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gauge {
    All(Span),
    Any(Span),
    Not(u32),
    Compare {
        /// Leaves the two operands on the stack.
        code: u32,
        operator: BinaryOp,
        /// Whether an operand moves in small steps, so that the difference means something.
        is_graded: bool,
    },
}

#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(u8)]
enum GaugeKind {
    All,
    Any,
    Not,
    Compare,
}

/// A [`Gauge`] as a row of plain data.
#[derive(Clone, Copy, Debug, CheckedBitPattern, NoUninit)]
#[repr(C)]
pub(crate) struct PackedGauge {
    /// The parts; or, at its start, the one operand or the code.
    operands: Span,
    kind: GaugeKind,
    operator: BinaryOp,
    is_graded: bool,
    padding: u8,
}

impl Gauge {
    pub fn pack(self) -> PackedGauge {
        let only = |start| Span { start, end: 0 };
        let (kind, operands, operator, is_graded) = match self {
            Self::All(parts) => (GaugeKind::All, parts, BinaryOp::Add, false),
            Self::Any(parts) => (GaugeKind::Any, parts, BinaryOp::Add, false),
            Self::Not(operand) => (GaugeKind::Not, only(operand), BinaryOp::Add, false),
            Self::Compare { code, operator, is_graded } => (GaugeKind::Compare, only(code), operator, is_graded),
        };
        PackedGauge { operands, kind, operator, is_graded, padding: 0 }
    }
}

impl PackedGauge {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn unpack(&self) -> Gauge {
        let Self { operands, operator, is_graded, .. } = *self;
        match self.kind {
            GaugeKind::All => Gauge::All(operands),
            GaugeKind::Any => Gauge::Any(operands),
            GaugeKind::Not => Gauge::Not(operands.start),
            GaugeKind::Compare => Gauge::Compare { code: operands.start, operator, is_graded },
        }
    }
}
