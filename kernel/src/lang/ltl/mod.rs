//! From LTL formulas to Büchi automata.
