//! Decimal arithmetic, and numbers as text.
