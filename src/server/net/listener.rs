//! Where connections come from: a TCP port or a Unix socket.

use std::{
    fmt::{self, Display},
    io,
    net::SocketAddr,
};

use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};

/// What a server listens on. A [`TcpListener`] converts into one.
#[derive(Debug)]
pub struct Listener(Kind);

#[derive(Debug)]
enum Kind {
    Tcp(TcpListener),
    #[cfg(unix)]
    Unix(unix::SocketFile),
}

pub(super) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

impl Listener {
    /// Listens on `HOST:PORT`, or on `unix:PATH`.
    ///
    /// A Unix socket takes the place of one that a killed server has left, and is removed when the
    /// listener is dropped.
    ///
    /// # Errors
    ///
    /// If the address is malformed, in use, or not allowed.
    pub async fn bind(address: &str) -> io::Result<Self> {
        #[cfg(unix)]
        if let Some(path) = address.strip_prefix("unix://").or(address.strip_prefix("unix:")) {
            return Ok(Self(Kind::Unix(unix::SocketFile::bind(path.into()).await?)));
        }
        TcpListener::bind(address).await.map(Self::from)
    }

    pub(crate) fn address(&self) -> io::Result<Address> {
        match &self.0 {
            Kind::Tcp(listener) => listener.local_addr().map(Address::Tcp),
            #[cfg(unix)]
            Kind::Unix(file) => Ok(Address::Unix(file.path.display().to_string())),
        }
    }

    /// Only a peer on TCP has an address.
    pub(super) async fn accept(&self) -> io::Result<(Box<dyn Duplex>, Option<SocketAddr>)> {
        match &self.0 {
            Kind::Tcp(listener) => {
                let (socket, peer) = listener.accept().await?;
                // Some sandboxed kernels lack an option, and should still serve.
                _ = socket.set_nodelay(true);
                #[cfg(target_os = "linux")]
                let _ = socket2::SockRef::from(&socket)
                    .set_tcp_notsent_lowat(crate::server::memory::charges::UNSENT_IN_KERNEL);
                Ok((Box::new(socket), Some(peer)))
            }
            #[cfg(unix)]
            Kind::Unix(file) => Ok((Box::new(file.listener.accept().await?.0), None)),
        }
    }
}

impl From<TcpListener> for Listener {
    fn from(listener: TcpListener) -> Self {
        Self(Kind::Tcp(listener))
    }
}

pub(crate) enum Address {
    Tcp(SocketAddr),
    Unix(String),
}

impl Address {
    /// Whether only this machine can connect.
    pub(crate) fn is_local(&self) -> bool {
        !matches!(self, Self::Tcp(address) if !address.ip().to_canonical().is_loopback())
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            Self::Unix(path) => write!(f, "unix:{path}"),
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::{
        fs, io,
        os::unix::fs::{FileTypeExt, MetadataExt},
        path::PathBuf,
    };

    use tokio::net::{UnixListener, UnixStream};

    #[derive(Debug)]
    pub(super) struct SocketFile {
        pub(super) listener: UnixListener,
        pub(super) path: PathBuf,
        /// So that it does not remove a socket that another server has put in its place.
        inode: u64,
    }

    impl SocketFile {
        pub(super) async fn bind(path: PathBuf) -> io::Result<Self> {
            let is_refused = |error: io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
            if fs::symlink_metadata(&path).is_ok_and(|file| file.file_type().is_socket())
                && UnixStream::connect(&path).await.is_err_and(is_refused)
            {
                fs::remove_file(&path)?;
            }
            let listener = UnixListener::bind(&path)?;
            Ok(Self { listener, inode: fs::metadata(&path)?.ino(), path })
        }
    }

    impl Drop for SocketFile {
        fn drop(&mut self) {
            if fs::metadata(&self.path).is_ok_and(|file| file.ino() == self.inode) {
                _ = fs::remove_file(&self.path);
            }
        }
    }
}
