//! JSON in which no object has a key twice. serde would keep the last, and lose the other silently.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Reads any JSON value, and fails at a repeated key.
#[derive(Clone, Copy, PartialEq)]
pub enum UniqueKeys {
    /// Gives the value.
    Read,
    /// Keeps only keys, and takes protobuf's two spellings of a field for one key.
    CheckProtobuf,
}

impl UniqueKeys {
    /// Adds a member to an object, unless that has its key.
    pub fn insert<E: Error>(
        self,
        object: &mut Map<String, Value>,
        key: String,
        value: Value,
    ) -> Result<(), E> {
        let spelling = (self == Self::CheckProtobuf).then(|| key.replace('_', "").to_lowercase());
        if object.contains_key(spelling.as_ref().unwrap_or(&key)) {
            return Err(E::custom(format_args!("{key:?} is given twice")));
        }
        object.insert(spelling.unwrap_or(key), value);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for UniqueKeys {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(if self == Self::Read { scalar.into() } else { Value::Null })
        }
    )*};
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self)? {
            list.extend((self == Self::Read).then_some(item));
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = members.next_key()? {
            self.insert(&mut object, key, members.next_value_seed(self)?)?;
        }
        Ok(object.into())
    }
}
