//! The gRPC methods that the server has, read from their descriptors.

use std::{convert::Infallible, sync::Arc};

use foldhash::HashMap;
use http::{Request, Response};
use prost_reflect::{DescriptorPool, MethodDescriptor};
use prost_types::method_options::IdempotencyLevel;
use tonic::{
    body::Body,
    codec::CompressionEncoding::{Gzip, Zstd},
};
use tonic_health::{ServingStatus, server::HealthReporter};
use tower::{BoxError, util::BoxCloneSyncService};

use super::request_body::{RequestType, Tenure};
use crate::{
    server::protocol::{Codec, Protocol},
    service,
    service::proto,
    solver::Solver,
};

const SOLVER: &str = proto::knight_solver_server::SERVICE_NAME;
const HEALTH: &str = "grpc.health.v1.Health";

pub(crate) type GrpcService = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Solver,
    Health,
    Reflection,
}

#[derive(Clone)]
pub(crate) struct Method {
    pub(crate) role: Role,
    /// As in `knight.v1.KnightSolver/MinMoves`.
    pub(crate) name: Arc<str>,
    pub(crate) descriptor: MethodDescriptor,
    pub(super) request: Arc<RequestType>,
    pub(crate) service: GrpcService,
}

impl Method {
    /// Connect allows GET for a unary call that is marked as having no side effects.
    pub(crate) fn takes_get(&self) -> bool {
        let options = self.descriptor.method_descriptor_proto().options.as_ref();
        options
            .is_some_and(|options| options.idempotency_level() == IdempotencyLevel::NoSideEffects)
            && matches!(self.connect_protocol(Codec::Proto), Protocol::ConnectUnary(_))
    }

    /// The one form of Connect that can call it with this codec.
    pub(crate) fn connect_protocol(&self, codec: Codec) -> Protocol {
        if self.descriptor.is_client_streaming() || self.descriptor.is_server_streaming() {
            Protocol::ConnectStream(codec)
        } else {
            Protocol::ConnectUnary(codec)
        }
    }
}

pub(crate) struct Methods {
    by_path: HashMap<String, Method>,
    health: HealthReporter,
}

impl Methods {
    pub(crate) async fn new(solver: &Solver) -> Result<Self, BoxError> {
        let descriptor_sets = [
            proto::FILE_DESCRIPTOR_SET,
            tonic_health::pb::FILE_DESCRIPTOR_SET,
            tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
            tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
        ];
        let reflection = || {
            let builder =
                tonic_reflection::server::Builder::configure().include_reflection_service(false);
            // The error details, so that tools can print them.
            let builder =
                builder.register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET);
            descriptor_sets
                .iter()
                .fold(builder, |builder, set| builder.register_encoded_file_descriptor_set(set))
        };
        let (health, health_service) = tonic_health::server::health_reporter();
        health.set_service_status(SOLVER, ServingStatus::Serving).await;
        macro_rules! compressible {
            ($service:expr) => {
                GrpcService::new($service.accept_compressed(Gzip).accept_compressed(Zstd))
            };
        }
        let services = [
            (
                SOLVER,
                Role::Solver,
                compressible!(
                    service::service(solver.clone()).send_compressed(Gzip).send_compressed(Zstd)
                ),
            ),
            (HEALTH, Role::Health, compressible!(health_service)),
            (
                "grpc.reflection.v1.ServerReflection",
                Role::Reflection,
                compressible!(reflection().build_v1()?),
            ),
            (
                "grpc.reflection.v1alpha.ServerReflection",
                Role::Reflection,
                compressible!(reflection().build_v1alpha()?),
            ),
        ];

        let mut descriptors = DescriptorPool::new();
        descriptor_sets.iter().try_for_each(|set| descriptors.decode_file_descriptor_set(*set))?;
        let mut by_path = HashMap::default();
        for (name, role, service) in services {
            for descriptor in descriptors.get_service_by_name(name).ok_or(name)?.methods() {
                let full_name = format!("{name}/{}", descriptor.name());
                let method = Method {
                    role,
                    name: full_name.as_str().into(),
                    request: Arc::new(RequestType::of(&descriptor)),
                    descriptor,
                    service: service.clone(),
                };
                by_path.insert(format!("/{full_name}"), method);
            }
        }
        Ok(Self { by_path, health })
    }

    /// The health service, which reports the same as this one's.
    pub(crate) fn health_alone(&self) -> Self {
        let mut by_path = self.by_path.clone();
        by_path.retain(|_, method| method.role == Role::Health);
        Self { by_path, health: self.health.clone() }
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Method> {
        self.by_path.get(path)
    }

    /// A request to no method gets none of the memory that is kept for unary calls.
    pub(crate) fn tenure(&self, path: &str) -> Tenure {
        self.get(path).map_or(Tenure::OneStream, |method| method.request.tenure)
    }

    #[cfg(test)]
    pub(crate) fn replace(&mut self, path: &str, service: GrpcService) {
        self.by_path.get_mut(path).unwrap().service = service;
    }

    pub(crate) async fn report_not_serving(&self) {
        for service in ["", SOLVER] {
            self.health.set_service_status(service, ServingStatus::NotServing).await;
        }
    }
}
