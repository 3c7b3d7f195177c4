//! Where other machines reach the server, and where a client comes from.

use crate::origin::Origin;
use axum::http::HeaderMap;
use std::net::{IpAddr, SocketAddr};

#[derive(Clone)]
pub struct Addresses {
    pub listening: SocketAddr,
    pub origins: Vec<Origin>,
    pub behind_proxy: bool,
}

impl Addresses {
    /// The site that an invitation names, if the server can be reached from elsewhere. A home network's addresses change.
    pub fn for_others(&self) -> Option<String> {
        let on_network = || Some(format!("http://{}", self.on_network()?));
        self.origins.first().map(Origin::to_string).or_else(on_network)
    }

    /// An address that a browser on this machine can open, which 0.0.0.0 is not.
    pub fn to_open(&self) -> SocketAddr {
        let loopback = SocketAddr::from(([127, 0, 0, 1], self.listening.port()));
        if self.listening.ip().is_unspecified() { self.on_network().unwrap_or(loopback) } else { self.listening }
    }

    fn on_network(&self) -> Option<SocketAddr> {
        let bound = self.listening.ip();
        let own = if bound.is_unspecified() { local_ip_address::local_ip().ok()? } else { bound };
        (!own.is_loopback()).then(|| SocketAddr::new(own, self.listening.port()))
    }

    pub fn of_client(&self, peer: SocketAddr, headers: &HeaderMap) -> IpAddr {
        forwarded_for(headers).filter(|_| self.behind_proxy).unwrap_or(peer.ip())
    }
}

/// Only the last entry is the proxy's own word. Some proxies add the port.
fn forwarded_for(headers: &HeaderMap) -> Option<IpAddr> {
    let list = headers.get_all("x-forwarded-for").iter().next_back()?.to_str().ok()?;
    let entry = list.rsplit(',').next()?.trim();
    let with_port = || entry.parse::<SocketAddr>().ok().map(|address| address.ip());
    entry.trim_matches(['[', ']']).parse().ok().or_else(with_port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_is_read_with_or_without_a_port() {
        for (list, address) in [
            ("198.51.100.7, 192.0.2.1", "192.0.2.1"),
            ("192.0.2.1:4711", "192.0.2.1"),
            ("2001:db8::1", "2001:db8::1"),
            ("[2001:db8::1]", "2001:db8::1"),
            ("192.0.2.1,[2001:db8::1]:4711", "2001:db8::1"),
        ] {
            let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), list.parse().unwrap())]);
            assert_eq!(forwarded_for(&headers), address.parse().ok(), "{list}");
        }
    }

    #[test]
    fn an_invitation_never_names_an_address_that_only_this_machine_can_open() {
        let invitation = |listening: &str, origins: &[&str]| {
            let origins = origins.iter().map(|origin| origin.parse().unwrap()).collect();
            Addresses { listening: listening.parse().unwrap(), origins, behind_proxy: false }.for_others()
        };
        assert_eq!(invitation("127.0.0.1:80", &[]), None);
        assert_eq!(invitation("192.0.2.1:8080", &[]).unwrap(), "http://192.0.2.1:8080");
        assert_eq!(invitation("127.0.0.1:80", &["https://ludo.example:443"]).unwrap(), "https://ludo.example");
        let everywhere = invitation("0.0.0.0:80", &[]).unwrap_or_default();
        assert!(!everywhere.contains("//0.0.0.0") && !everywhere.contains("//127."), "{everywhere}");
    }
}
