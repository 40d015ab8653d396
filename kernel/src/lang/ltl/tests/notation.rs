//! A terse notation for the tests' formulas.
//!
//! Propositions are `a` to `z`, or `p` and a number. `0` and `1` are the constants. `! X F G` are prefixes. The infix
//! operators `& | > = U W R` have one precedence and group to the left; `>` is implication and `=` equivalence.

use std::iter::Peekable;
use std::str::Chars;
use std::string::String;

use crate::model::formula::{Formula, Node, NodeId};

pub(super) fn parse(text: &str) -> Formula {
    let text = text.replace(' ', "");
    let mut formula = Formula::default();
    let mut rest = text.chars().peekable();
    chain(&mut rest, &mut formula);
    assert_eq!(rest.next(), None, "in {text}");
    formula
}

fn chain(rest: &mut Peekable<Chars>, formula: &mut Formula) -> NodeId {
    let mut left = operand(rest, formula);
    while let Some(symbol) = rest.next_if(|&symbol| symbol != ')') {
        let operator = match symbol {
            '&' => Node::And,
            '|' => Node::Or,
            '>' => Node::Implies,
            '=' => Node::Equivalent,
            'U' => Node::Until,
            'W' => Node::WeakUntil,
            'R' => Node::Release,
            _ => panic!("{symbol} is no infix operator"),
        };
        let right = operand(rest, formula);
        left = formula.push(operator(left, right));
    }
    left
}

fn operand(rest: &mut Peekable<Chars>, formula: &mut Formula) -> NodeId {
    let node = match rest.next().expect("an operand") {
        '(' => {
            let inner = chain(rest, formula);
            assert_eq!(rest.next(), Some(')'));
            return inner;
        }
        '!' => Node::Not(operand(rest, formula)),
        'X' => Node::Next(operand(rest, formula)),
        'F' => Node::Eventually(operand(rest, formula)),
        'G' => Node::Always(operand(rest, formula)),
        digit @ ('0' | '1') => Node::Constant(digit == '1'),
        letter @ 'a'..='z' => {
            let number: String = std::iter::from_fn(|| rest.next_if(char::is_ascii_digit)).collect();
            Node::Proposition(number.parse().unwrap_or(letter as u32 - 'a' as u32))
        }
        symbol => panic!("{symbol} starts no operand"),
    };
    formula.push(node)
}
