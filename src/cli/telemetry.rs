//! The server's logs, and the export of its spans.

use std::io::{self, IsTerminal};

use clap::{Args, ValueEnum};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tracing::Level;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

use super::failure::{Failure, Result};

#[derive(Args, Debug)]
#[command(next_help_heading = "Logs")]
pub(super) struct LogArgs {
    /// What to log: a level, or levels by module, as in info,knight_solver=debug for each call and its method
    #[arg(long, env = "KNIGHT_LOG", value_name = "FILTER", default_value = "info", value_parser = filter)]
    log: Targets,
    /// How to write each line
    #[arg(long, env = "KNIGHT_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Json,
}

/// Sends the last spans when it is dropped.
pub(super) struct Telemetry(Option<SdkTracerProvider>);

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.0.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!(%error, "the last spans were not sent");
        }
    }
}

impl LogArgs {
    pub(super) fn start(&self) -> Result<Telemetry> {
        let lines = fmt::layer().with_writer(io::stderr).log_internal_errors(false);
        let has_colour = io::stderr().is_terminal() && variable("NO_COLOR").is_none();
        let lines = match self.log_format {
            Format::Text => lines.with_ansi(has_colour).boxed(),
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let provider = wants_export().then(exporter).transpose()?;
        let spans = provider.as_ref().map(|provider| {
            let layer = tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("knight-solver"))
                .with_location(false)
                .with_threads(false);
            layer.with_filter(Targets::new().with_target("knight_solver", Level::INFO))
        });
        tracing_subscriber::registry().with(lines.with_filter(self.log.clone())).with(spans).init();
        std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "a query panicked")));
        Ok(Telemetry(provider))
    }
}

/// A word that is no level would be read as a module's name, and silence everything else.
fn filter(text: &str) -> Result<Targets, &'static str> {
    let is_sound =
        |part: &str| part.contains('=') || part.parse::<tracing::metadata::LevelFilter>().is_ok();
    let filter = text.parse().ok().filter(|_| text.split(',').all(is_sound));
    filter.ok_or("write off, error, warn, info, debug or trace, or MODULE=LEVEL")
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn wants_export() -> bool {
    let has_endpoint = ["OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]
        .into_iter()
        .any(|name| variable(name).is_some());
    let names_otlp = |exporters: String| {
        exporters.split(',').any(|name| name.trim().eq_ignore_ascii_case("otlp"))
    };
    let is_disabled =
        variable("OTEL_SDK_DISABLED").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    !is_disabled && variable("OTEL_TRACES_EXPORTER").map_or(has_endpoint, names_otlp)
}

/// The exporter reads the rest of the `OTEL_*` variables itself.
#[allow(deprecated, reason = "the server's own TLS uses ring too")]
fn exporter() -> Result<SdkTracerProvider> {
    _ = rustls::crypto::ring::default_provider().install_default();
    let exporter = opentelemetry_otlp::SpanExporter::builder().build();
    let exporter = exporter.map_err(|error| {
        Failure::bad_input(format!("can't export spans as the OTEL_* variables ask: {error}"))
    })?;
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES").is_some_and(|list| list.contains("service.name="));
    let resource = if is_named {
        Resource::builder()
    } else {
        Resource::builder().with_service_name("knight-solver")
    };
    Ok(SdkTracerProvider::builder()
        .with_batch_exporter(exporter)
        .with_resource(resource.build())
        .build())
}
