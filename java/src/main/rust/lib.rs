//! The native library in the jar. It converts values and holds no rule.
//!
//! Java makes one kind of call, with a request in bytes, and gets an answer in bytes. A batch of rows thus crosses the
//! border in one copy each way. `polc.internal.Session` is the other side of `session`.

mod arrays;
#[allow(unsafe_code)]
mod jni;
mod session;
mod steps;
mod wire;
