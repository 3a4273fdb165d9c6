//! rustls refuses a server whose certificate is marked as a CA, and gives only the name of its error.

pub const CA_AS_SERVER: &str = "the server's certificate is marked as a CA, as `openssl req -x509` does by default, and \
    such a one is refused even where it is trusted; make it again with -addext basicConstraints=critical,CA:FALSE";

/// Whether this is that error, with its causes.
pub fn is_ca_as_server(error: &str) -> bool {
    error.contains("CaUsedAsEndEntity")
}
