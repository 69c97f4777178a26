//! A topic's id, ends and configuration, from the client that is at hand. The `rdkafka` crate has no call for the
//! first, asks the broker for the second, and for the third needs another client and an executor.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int};
use std::time::Duration;
use std::{ptr, slice};

use rdkafka::bindings as sys;
use rdkafka::client::Client;
use rdkafka::error::RDKafkaErrorCode as Code;

use super::client::Context;

/// An object of the library, with the function that frees it.
struct Owned<T>(*mut T, unsafe extern "C" fn(*mut T));

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: the library made the object for us, and nothing else frees it.
            unsafe { self.1(self.0) }
        }
    }
}

/// It tells a topic from an earlier one of its name. Brokers before Kafka 2.8 have none.
pub fn topic_id<T: Send + Sync>(client: &Client<Context<T>>, timer: Duration) -> Option<String> {
    let (name, mut count) = (CString::new(&*client.context().address.topic).ok()?, 0);
    // SAFETY: the request copies its arguments, and all that is read belongs to `answer`, which is still there.
    unsafe {
        let topics = sys::rd_kafka_TopicCollection_of_topic_names(&mut name.as_ptr(), 1);
        let topics = Owned(topics, sys::rd_kafka_TopicCollection_destroy);
        let answer = ask(client, timer, |options, queue| {
            sys::rd_kafka_DescribeTopics(client.native_ptr(), topics.0, options, queue);
        });
        let answer = answer.ok()?;
        let described = sys::rd_kafka_DescribeTopics_result_topics(answer.0, &mut count);
        let id = sys::rd_kafka_TopicDescription_topic_id(*list(described, count).first()?);
        let halves = (sys::rd_kafka_Uuid_most_significant_bits(id), sys::rd_kafka_Uuid_least_significant_bits(id));
        text(sys::rd_kafka_Uuid_base64str(id)).filter(|_| halves != (0, 0))
    }
}

/// The offset at which a partition ended when it was last fetched.
pub fn known_end<T: Send + Sync>(client: &Client<Context<T>>, partition: i32) -> Option<i64> {
    let (name, mut start, mut end) = (CString::new(&*client.context().address.topic).ok()?, -1, -1);
    // SAFETY: the call only reads the name and writes the two offsets. It leaves them alone if it fails.
    unsafe { sys::rd_kafka_get_watermark_offsets(client.native_ptr(), name.as_ptr(), partition, &mut start, &mut end) };
    (end >= 0).then_some(end)
}

/// Each of the topic's settings by its name, those that it has from the broker too.
pub fn configuration<T: Send + Sync>(
    client: &Client<Context<T>>,
    timer: Duration,
) -> Result<HashMap<String, String>, Code> {
    let (name, mut count) = (CString::new(&*client.context().address.topic).map_err(|_| Code::InvalidTopic)?, 0);
    // SAFETY: the request copies its arguments, and all that is read belongs to `answer`, which is still there.
    unsafe {
        let topic =
            sys::rd_kafka_ConfigResource_new(sys::rd_kafka_ResourceType_t::RD_KAFKA_RESOURCE_TOPIC, name.as_ptr());
        let topic = Owned(topic, sys::rd_kafka_ConfigResource_destroy);
        let answer = ask(client, timer, |options, queue| {
            sys::rd_kafka_DescribeConfigs(client.native_ptr(), [topic.0].as_mut_ptr(), 1, options, queue);
        })?;
        let described = sys::rd_kafka_DescribeConfigs_result_resources(answer.0, &mut count);
        let described = *list(described, count).first().ok_or(Code::UnknownTopic)?;
        succeeded(sys::rd_kafka_ConfigResource_error(described))?;
        let entries = sys::rd_kafka_ConfigResource_configs(described, &mut count);
        let setting =
            |&entry| text(sys::rd_kafka_ConfigEntry_name(entry)).zip(text(sys::rd_kafka_ConfigEntry_value(entry)));
        Ok(list(entries, count).iter().filter_map(setting).collect())
    }
}

/// Waits for the answer to the request that `send` makes with these options and this queue.
fn ask<T: Send + Sync>(
    client: &Client<Context<T>>,
    timer: Duration,
    send: impl FnOnce(*const sys::rd_kafka_AdminOptions_t, *mut sys::rd_kafka_queue_t),
) -> Result<Owned<sys::rd_kafka_event_t>, Code> {
    // Any broker can answer. The library would wait for the controller, which may be one that we cannot reach.
    let metadata = client.fetch_metadata(Some(&client.context().address.topic), timer).ok();
    let leader = metadata.and_then(|metadata| Some(metadata.topics().first()?.partitions().first()?.leader()));
    let (client, millis) = (client.native_ptr(), timer.as_millis() as c_int);
    // SAFETY: the options and the queue are new. A request that is still under way holds on to its queue by itself.
    unsafe {
        let options = sys::rd_kafka_AdminOptions_new(client, sys::rd_kafka_admin_op_t::RD_KAFKA_ADMIN_OP_ANY);
        let options = Owned(options, sys::rd_kafka_AdminOptions_destroy);
        succeeded(sys::rd_kafka_AdminOptions_set_request_timeout(options.0, millis, ptr::null_mut(), 0))?;
        if let Some(broker) = leader.filter(|&broker| broker >= 0) {
            succeeded(sys::rd_kafka_AdminOptions_set_broker(options.0, broker, ptr::null_mut(), 0))?;
        }
        let queue = Owned(sys::rd_kafka_queue_new(client), sys::rd_kafka_queue_destroy);
        send(options.0, queue.0);
        let answer = Owned(sys::rd_kafka_queue_poll(queue.0, 2 * millis), sys::rd_kafka_event_destroy);
        if answer.0.is_null() {
            return Err(Code::OperationTimedOut);
        }
        succeeded(sys::rd_kafka_event_error(answer.0)).map(|()| answer)
    }
}

fn succeeded(error: sys::rd_kafka_resp_err_t) -> Result<(), Code> {
    match Code::from(error) {
        Code::NoError => Ok(()),
        code => Err(code),
    }
}

/// Unless `count` is zero, `first` must lead to so many items.
unsafe fn list<'a, T>(first: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for it.
    if count == 0 { &[] } else { unsafe { slice::from_raw_parts(first, count) } }
}

/// `text` must be null or a C string.
unsafe fn text(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for it.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}
