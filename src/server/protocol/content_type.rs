//! The protocols that a call may come in, as told by its content type.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Protocol {
    Grpc,
    /// Translated to and from gRPC around the call.
    GrpcWeb,
    /// Each body is one message without a header, and a failure is an HTTP status.
    ConnectUnary(Codec),
    /// Messages have gRPC's headers, and the status is one more of them.
    ConnectStream(Codec),
}

/// How messages are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Codec {
    Proto,
    Json,
}

impl Protocol {
    /// `content_type` is without its parameters.
    pub(crate) fn named(content_type: &str) -> Option<Self> {
        match content_type.strip_suffix("+proto").unwrap_or(content_type) {
            "application/grpc" => Some(Self::Grpc),
            "application/grpc-web" | "application/grpc-web-text" => Some(Self::GrpcWeb),
            _ => [Codec::Proto, Codec::Json]
                .into_iter()
                .flat_map(|codec| [Self::ConnectUnary(codec), Self::ConnectStream(codec)])
                .find(|protocol| protocol.content_type().eq_ignore_ascii_case(content_type)),
        }
    }

    pub(crate) fn content_type(self) -> &'static str {
        match self {
            Self::Grpc => "application/grpc",
            Self::GrpcWeb => "application/grpc-web",
            Self::ConnectUnary(Codec::Proto) => "application/proto",
            Self::ConnectUnary(Codec::Json) => "application/json",
            Self::ConnectStream(Codec::Proto) => "application/connect+proto",
            Self::ConnectStream(Codec::Json) => "application/connect+json",
        }
    }

    pub(crate) fn codec(self) -> Codec {
        match self {
            Self::Grpc | Self::GrpcWeb => Codec::Proto,
            Self::ConnectUnary(codec) | Self::ConnectStream(codec) => codec,
        }
    }
}
