//! The Promela front end.
