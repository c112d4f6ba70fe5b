//! Generates the gRPC stubs and the descriptor set. `protox` stands in for a system `protoc`.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    #[cfg(feature = "server")]
    generate()?;
    Ok(())
}

#[cfg(feature = "server")]
fn generate() -> Result<(), Box<dyn Error>> {
    use std::{env, fs, path::PathBuf};

    use prost::Message;

    let descriptors = protox::compile(["knight/v1/solver.proto"], ["proto"])?;
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptors.bin"), descriptors.encode_to_vec())?;
    let mut config = tonic_prost_build::Config::new();
    config.enable_type_names();
    tonic_prost_build::configure()
        .codec_path("crate::service::codec::StrictCodec")
        // The generated `connect` helper would need tonic's own server, which is not used.
        .build_transport(false)
        .generate_default_stubs(true)
        // Or every streamed reply would be as large as an error with all its details.
        .boxed(".knight.v1.QueryError.sentence")
        .boxed(".knight.v1.QueryError.exceeded_limit")
        .compile_fds_with_config(descriptors, config)?;
    Ok(())
}
