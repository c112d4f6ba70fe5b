//! TLS, mutual TLS and the bearer token, through the real binary at both ends.

use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::{binary::*, harness::*};

struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    /// Returns its certificate's file too.
    fn new(folder: &Path, name: &str) -> (Self, String) {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, name);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let path = file(folder, name, issuer.pem());
        (Self(issuer), path)
    }

    /// Writes a certificate for loopback and its key, and returns the flags that name them.
    fn issue(&self, folder: &Path, flag: &str) -> String {
        let key = KeyPair::generate().unwrap();
        let certificate =
            CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &self.0).unwrap();
        let certificate = file(folder, &format!("{flag}.pem"), certificate.pem());
        format!(
            "--{flag}-cert {certificate} --{flag}-key {}",
            file(folder, &format!("{flag}.key"), key.serialize_pem())
        )
    }
}

fn ask(daemon: &Daemon, scheme: &str, flags: &str) -> String {
    format!("moves 6x6 1,1 4,5 --server {scheme}://{} {flags}", daemon.address)
}

#[tokio::test]
async fn certificates_follow_their_files_and_a_bad_one_keeps_the_old() {
    let folder = tempfile::tempdir().unwrap();
    let [(old, old_file), (new, new_file)] =
        ["old", "new"].map(|name| Authority::new(folder.path(), name));
    let daemon = Daemon::start(&old.issue(folder.path(), "tls"), &[]).await;
    let trusting = |authority: &str| ask(&daemon, "https", &format!("--ca-cert {authority}"));
    assert_prints(&trusting(&old_file), "3").await;
    assert_refuses(&trusting(&new_file), 3, "certificate").await;
    assert_refuses(&ask(&daemon, "http", ""), 3, "").await;

    file(&folder, "tls.pem", "half a certificate");
    daemon.until_logged("kept the old certificates").await;
    assert!(daemon.log().contains("tls.pem: it is not a PEM certificate"));
    assert_prints(&trusting(&old_file), "3").await;

    new.issue(folder.path(), "tls");
    daemon.until_logged("reloaded the certificates").await;
    assert_prints(&trusting(&new_file), "3").await;
    assert_refuses(&trusting(&old_file), 3, "certificate").await;
}

#[tokio::test]
async fn mutual_tls_lets_in_only_its_own_clients() {
    let folder = tempfile::tempdir().unwrap();
    let [(own, own_file), (other, _)] =
        ["own", "other"].map(|name| Authority::new(folder.path(), name));
    let daemon = Daemon::start(
        &format!("{} --tls-client-ca {own_file}", own.issue(folder.path(), "tls")),
        &[],
    )
    .await;
    let showing =
        |identity: &str| ask(&daemon, "https", &format!("--ca-cert {own_file} {identity}"));
    assert_prints(&showing(&own.issue(folder.path(), "client")), "3").await;
    assert_refuses(&showing(&other.issue(folder.path(), "client")), 3, "").await;
    assert_refuses(&showing(""), 3, "").await;
}

#[tokio::test]
async fn the_token_guards_every_solver_route_on_every_protocol() {
    let folder = tempfile::tempdir().unwrap();
    let token = file(&folder, "token", "open-sesame\n");
    let wrong = file(&folder, "wrong", "open-sesam");
    let daemon = Daemon::start(&format!("--token-file {token} --log trace"), &[]).await;
    assert_prints(&ask(&daemon, "http", &format!("--token-file {token}")), "3").await;
    assert_refuses(
        &ask(&daemon, "http", &format!("--token-file {wrong}")),
        3,
        "the token is wrong",
    )
    .await;
    HealthClient::new(channel(daemon.address)).check(HealthCheckRequest::default()).await.unwrap();

    let (client, _connection) = Bare::connect(daemon.address).await;
    let descriptors =
        prost_reflect::DescriptorPool::decode(knight_solver::proto::FILE_DESCRIPTOR_SET).unwrap();
    for method in descriptors.services().next().unwrap().methods() {
        client
            .call(method.name(), &[], &())
            .await
            .assert_ends(Code::Unauthenticated, "wants a token")
            .await;
        let post = async |content_type| {
            http(
                daemon.address,
                &format!("POST /knight.v1.KnightSolver/{}", method.name()),
                &[("content-type", content_type)],
                "",
            )
            .await
        };
        assert_eq!(post("application/grpc-web").await.headers()["grpc-status"], "16");
        let is_stream = method.is_client_streaming() || method.is_server_streaming();
        let reply =
            post(if is_stream { "application/connect+json" } else { "application/json" }).await;
        assert!(String::from_utf8_lossy(reply.body()).contains(r#""code":"unauthenticated""#));
    }

    file(&folder, "token", "open-sesam");
    daemon.until_logged("reloaded the token").await;
    assert_prints(&ask(&daemon, "http", &format!("--token-file {wrong}")), "3").await;
    assert!(!daemon.log().contains("open-sesam"));
}

#[tokio::test]
async fn a_token_is_rotated_through_a_file_that_lists_both() {
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old", "new"].map(|name| file(&folder, name, name));
    let tokens = file(&folder, "tokens", "old\n");
    let daemon = Daemon::start(&format!("--token-file {tokens}"), &[]).await;
    let with = |token: &str| ask(&daemon, "http", &format!("--token-file {token}"));
    let until_reloads = async |count| {
        until(async || daemon.log().matches("reloaded the tokens").count() >= count).await
    };
    assert_refuses(&with(&new), 3, "the token is wrong").await;

    file(&folder, "tokens", "\u{feff}new \r\n\r\nold\r\n");
    until_reloads(1).await;
    for token in [&old, &new, &tokens] {
        assert_prints(&with(token), "3").await;
    }
    daemon.until_logged("short enough to guess").await;

    let as_powershell_saves = "\u{feff}# Retired:\r\n#old\r\nnew # Since May\r\n".encode_utf16();
    file(&folder, "tokens", as_powershell_saves.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    until_reloads(2).await;
    assert_refuses(&with(&old), 3, "the token is wrong").await;
    assert_prints(&with(&new), "3").await;
    assert_prints(&with(&tokens), "3").await;
    for contents in ["", "#old", "two words"] {
        assert_refuses(&with(&file(&folder, "bad", contents)), 2, "must hold the tokens").await;
    }
}

#[tokio::test]
async fn a_token_that_leaves_its_file_is_revoked_whatever_is_left() {
    let revoke = async |rest: Option<&[u8]>, working: &[&str]| {
        let folder = tempfile::tempdir().unwrap();
        let tokens = file(&folder, "tokens", "#tokens\nold\n");
        let daemon = Daemon::start(&format!("--token-file {tokens}"), &[]).await;
        let works = async |token: &str| {
            let bearer = format!("Bearer {token}");
            let headers = [("content-type", "application/json"), ("authorization", &bearer)];
            let call = "POST /knight.v1.KnightSolver/GetCacheStats";
            http(daemon.address, call, &headers, "").await.status() == 200
        };
        let (client, _connection) = Bare::connect(daemon.address).await;
        let bearer = [("authorization", "Bearer old")];
        let stream = client.send("StreamMinMoves", &bearer, vec![], false).await.unwrap();
        client.call("GetCacheStats", &bearer, &()).await.assert_ends(Code::Ok, "").await;
        match rest {
            Some(contents) => _ = file(&folder, "tokens", contents),
            None => std::fs::remove_file(folder.path().join("tokens")).unwrap(),
        }
        stream.assert_ends(Code::Unavailable, "revoked").await;
        for token in ["old", "", "#tokens", "tokens", "new", "new#er", "no", "no more"] {
            assert_eq!(works(token).await, working.contains(&token), "{token} after {rest:?}");
        }
    };
    tokio::join!(
        revoke(None, &[]),
        revoke(Some(b""), &[]),
        revoke(Some(b"#tokens\n"), &[]),
        revoke(Some(b"new\nno more\n\xff\n"), &["new"]),
        revoke(Some(b"new#er\n"), &["new#er"]),
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_token_goes_in_the_clear_only_to_loopback_or_where_the_address_says_http() {
    let folder = tempfile::tempdir().unwrap();
    let token = file(&folder, "token", "open-sesame");
    let daemon = Daemon::start(&format!("--token-file {token}"), &[]).await;
    let port = daemon.address.port();
    let at = |host| format!("moves 6x6 1,1 4,5 --server {host}:{port} --token-file {token}");
    // The resolver takes 127.1 for loopback, but to the client it is a name like any other.
    assert_refuses(&at("127.1"), 2, "in the clear").await;
    for host in ["http://127.1", "127.0.0.1", "localhost"] {
        assert_prints(&at(host), "3").await;
    }
}

/// A pipe that nobody writes to hangs its reader, as a lost mount does.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_that_hangs_holds_up_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let (authority, trusted) = Authority::new(folder.path(), "own");
    let token = file(&folder, "token", "open-sesame");
    let flags = format!("{} --token-file {token}", authority.issue(folder.path(), "tls"));
    let mut daemon = Daemon::start(&format!("{flags} --admin-listen 127.0.0.1:0"), &[]).await;
    let [pipe, key] = ["pipe", "tls.key"].map(|name| folder.path().join(name));
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::fs::rename(pipe, &key).unwrap();
    // This opens only once the server is reading.
    let mut silent_writer = None;
    until(async || {
        silent_writer = tokio::net::unix::pipe::OpenOptions::new().open_sender(&key).ok();
        silent_writer.is_some()
    })
    .await;

    assert_eq!(http(daemon.admin.unwrap(), "GET /readyz", &[], "").await.status(), 200);
    file(&folder, "token", "new");
    daemon.until_logged("reloaded the token").await;
    let asking = ask(&daemon, "https", &format!("--ca-cert {trusted} --token-file {token}"));
    assert_prints(&asking, "3").await;
    daemon.signal(rustix::process::Signal::TERM);
    assert_eq!(daemon.exit_status().await, Some(0));
}
