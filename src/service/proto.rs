//! The generated gRPC messages, client and server trait.
//!
//! These promise wire compatibility only: a later release may add fields, variants and methods.
//! Build messages with `..Default::default()`.

#![allow(missing_docs, clippy::all)]

tonic::include_proto!("knight.v1");

/// The encoded `FileDescriptorSet` of the API.
pub const FILE_DESCRIPTOR_SET: &[u8] = tonic::include_file_descriptor_set!("descriptors");
