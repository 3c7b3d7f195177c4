//! Keeping other sites' pages from using a visitor's browser against the server.

use crate::refusal::Refusal;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

/// Nobody on the internet can have a name that ends so.
const HOME_DOMAINS: [&str; 6] = [".local", ".localhost", ".home.arpa", ".internal", ".lan", ".home"];

/// A site, as browsers name it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    is_secure: bool,
    host: String,
    port: u16,
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let uri: Uri = text.to_ascii_lowercase().parse().ok()?;
            let is_secure = ["http", "https"].iter().position(|&scheme| uri.scheme_str() == Some(scheme))? == 1;
            let port = uri.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
            (uri.path() == "/").then_some(Self { is_secure, host: uri.host()?.to_owned(), port })
        };
        read().ok_or("write it like https://ludo.example.org, with no path")
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, usual_port) = if self.is_secure { ("https", 443) } else { ("http", 80) };
        write!(f, "{scheme}://{}", self.host)?;
        if self.port == usual_port { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}

/// Whether `host` is an address, or a machine's name on a home network, such as `mypc` or `mypc.local`.
fn is_local_name(host: &str) -> bool {
    let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let is_bare = !host.is_empty() && !host.contains('.');
    is_address || is_bare || HOME_DOMAINS.iter().any(|domain| host.trim_end_matches('.').ends_with(domain))
}

/// A request must be addressed to this server, and one from a page must come from this server's own.
///
/// Another site can point a name of its own at this machine, so a public name counts only if it is among `known`.
pub fn check(headers: &HeaderMap, known: &[Origin]) -> Result<(), Refusal> {
    let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let addressed = text(header::HOST).unwrap_or_default();
    let host =
        addressed.parse::<Authority>().map(|authority| authority.host().to_ascii_lowercase()).unwrap_or_default();
    let is_direct = is_local_name(&host);
    if !is_direct && !known.iter().any(|origin| origin.host == host) {
        return Err(Refusal::WrongOrigin(addressed));
    }
    let Some(page) = text(header::ORIGIN) else { return Ok(()) };
    let own = format!("http://{addressed}").parse().ok().filter(|_| is_direct);
    let is_allowed = page.parse().is_ok_and(|page: Origin| known.contains(&page) || own == Some(page));
    is_allowed.then_some(()).ok_or(Refusal::WrongOrigin(page))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_pages_and_programs_pass() {
        let passes = |host: &str, page: Option<&str>| {
            let named = [(header::HOST, Some(host)), (header::ORIGIN, page)];
            let headers = named.into_iter().filter_map(|(name, value)| Some((name, value?.parse().unwrap()))).collect();
            check(&headers, &["https://Ludo.example:443/".parse().unwrap()]).is_ok()
        };
        assert!(passes("127.0.0.1:8080", None) && passes("[::1]:80", Some("http://[::1]")));
        assert!(passes("localhost:8080", Some("http://localhost:8080")));
        for home in ["MyPC.local:8080", "mypc:8080", "mypc.home.arpa"] {
            assert!(passes(home, Some(&format!("http://{home}"))) && !passes(home, Some("http://other.local")));
        }
        assert!(!passes("mypc.local.example", None) && !passes("", None));
        assert!(passes("ludo.example", Some("https://ludo.example")));
        assert!(passes("127.0.0.1:8080", Some("https://ludo.example")));
        for page in ["http://127.0.0.1:9000", "https://other.example", "http://ludo.example", "null"] {
            assert!(!passes("127.0.0.1:8080", Some(page)), "{page}");
        }
        assert!(!passes("other.example:8080", Some("http://other.example:8080")) && !passes("other.example", None));
    }
}
