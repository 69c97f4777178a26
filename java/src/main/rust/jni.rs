//! The methods of `polc.internal.Native`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use jni_sys::{JNIEnv, jbyteArray, jclass, jint, jlong};

use crate::session::{Session, failure};

#[unsafe(no_mangle)]
extern "system" fn Java_polc_internal_Native_create(_: *mut JNIEnv, _: jclass) -> jlong {
    Box::into_raw(Box::<Session>::default()) as jlong
}

/// # Safety
/// `session` is from `create`, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_polc_internal_Native_destroy(_: *mut JNIEnv, _: jclass, session: jlong) {
    drop(unsafe { Box::from_raw(session as *mut Session) });
}

/// # Safety
/// `session` is from `create`, and no other thread uses it. `request` has at least `length` bytes.
#[unsafe(no_mangle)]
unsafe extern "system" fn Java_polc_internal_Native_call(
    env: *mut JNIEnv,
    _: jclass,
    session: jlong,
    request: jbyteArray,
    length: jint,
) -> jbyteArray {
    const COMPLETE: &str = "a JVM has all functions of JNI";
    let (jvm, session) = unsafe { (&**env, &mut *(session as *mut Session)) };
    let mut bytes = vec![0_u8; length as usize];
    unsafe { jvm.GetByteArrayRegion.expect(COMPLETE)(env, request, 0, length, bytes.as_mut_ptr().cast()) };

    // A panic must not unwind into the JVM.
    let mut answer = catch_unwind(AssertUnwindSafe(|| session.answer(&bytes))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        failure(&format!("error: pol has a bug: {}", cause.unwrap_or_default()))
    });
    if jint::try_from(answer.len()).is_err() {
        answer = failure("error: one batch gives more than the 2 GiB that an array of Java holds");
    }
    let array = unsafe { jvm.NewByteArray.expect(COMPLETE)(env, answer.len() as jint) };
    if array.is_null() {
        // The JVM is about to throw an `OutOfMemoryError`.
        return null_mut();
    }
    unsafe { jvm.SetByteArrayRegion.expect(COMPLETE)(env, array, 0, answer.len() as jint, answer.as_ptr().cast()) };
    array
}
