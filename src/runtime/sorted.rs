//! Saves a hash map in the order of its keys, so that equal state gives equal bytes.

use std::hash::Hash;

use hashbrown::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<K: Ord + Serialize, V: Serialize, S: Serializer>(
    map: &HashMap<K, V>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    entries.serialize(serializer)
}

pub fn deserialize<'a, K: Eq + Hash + Deserialize<'a>, V: Deserialize<'a>, D: Deserializer<'a>>(
    deserializer: D,
) -> Result<HashMap<K, V>, D::Error> {
    Ok(Vec::<(K, V)>::deserialize(deserializer)?.into_iter().collect())
}
