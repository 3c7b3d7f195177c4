//! What each client is using of its limits.

use crate::limits::{ADDRESS_PERIOD, Limits, MAX_MESSAGES, MESSAGE_PERIOD};
use crate::refusal::Refusal;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A token bucket: `most` uses at once, which come back evenly over `period`.
pub struct Allowance {
    most: f64,
    period: Duration,
    left: f64,
    counted_at: Instant,
}

impl Allowance {
    pub fn new(most: u32, period: Duration) -> Self {
        Self { most: most.into(), period, left: most.into(), counted_at: Instant::now() }
    }

    fn refill(&mut self, now: Instant) {
        let earned = self.most * (now - self.counted_at).div_duration_f64(self.period);
        self.left = self.most.min(self.left + earned);
        self.counted_at = now;
    }

    /// Whether every use has come back, so that a new allowance would be the same.
    fn is_whole(&self) -> bool {
        self.left >= self.most || self.counted_at.elapsed() >= self.period
    }

    /// Whether one more use is allowed, which is then counted.
    pub fn spend(&mut self) -> bool {
        self.refill(Instant::now());
        let is_allowed = self.left >= 1.0;
        self.left -= f64::from(is_allowed);
        is_allowed
    }
}

/// What each address is using.
pub struct Usage {
    limits: Limits,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    connections: u32,
    by_address: HashMap<IpAddr, AddressUsage>,
}

struct AddressUsage {
    connections: u32,
    requests: Allowance,
    costly_requests: Allowance,
}

/// A connection's place among those allowed, until it is dropped.
pub struct ConnectionSlot {
    usage: Arc<Usage>,
    address: IpAddr,
}

impl Usage {
    pub fn new(limits: Limits) -> Arc<Self> {
        Arc::new(Self { limits, counts: Mutex::default() })
    }

    pub fn connect(self: &Arc<Self>, address: IpAddr) -> Result<ConnectionSlot, Refusal> {
        let mut counts = self.lock();
        if counts.connections >= self.limits.max_connections {
            return Err(Refusal::ServerFull("connections"));
        }
        let own = self.of(&mut counts, address);
        if own.connections >= self.limits.max_per_address {
            return Err(Refusal::ServerFull("connections from your address"));
        }
        own.connections += 1;
        counts.connections += 1;
        Ok(ConnectionSlot { usage: self.clone(), address })
    }

    /// Counts a plain HTTP request. An address may make as many as its sockets may send messages.
    pub fn request(&self, address: IpAddr) -> Result<(), Refusal> {
        let is_allowed = self.of(&mut self.lock(), address).requests.spend();
        is_allowed.then_some(()).ok_or(Refusal::TooFast("requests from your address"))
    }

    /// Counts a new table or a password try.
    pub fn spend(&self, address: IpAddr) -> Result<(), Refusal> {
        let is_allowed = self.of(&mut self.lock(), address).costly_requests.spend();
        is_allowed.then_some(()).ok_or(Refusal::TooFast("new tables and password tries from your address"))
    }

    fn of<'a>(&self, counts: &'a mut Counts, address: IpAddr) -> &'a mut AddressUsage {
        if counts.by_address.len() == counts.by_address.capacity() {
            let is_in_use = |own: &AddressUsage| own.connections > 0 || !own.requests.is_whole();
            counts.by_address.retain(|_, own| is_in_use(own) || !own.costly_requests.is_whole());
        }
        counts.by_address.entry(household(address)).or_insert_with(|| AddressUsage {
            connections: 0,
            requests: Allowance::new(self.limits.max_per_address.saturating_mul(MAX_MESSAGES), MESSAGE_PERIOD),
            costly_requests: Allowance::new(self.limits.max_per_address, ADDRESS_PERIOD),
        })
    }

    fn lock(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for ConnectionSlot {
    fn drop(&mut self) {
        let mut counts = self.usage.lock();
        counts.connections -= 1;
        self.usage.of(&mut counts, self.address).connections -= 1;
    }
}

/// One IPv6 subscriber has a whole /64 to choose from.
pub fn household(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_comes_back_over_its_period_and_no_further() {
        let mut allowance = Allowance::new(4, Duration::from_secs(100));
        assert_eq!((0..9).filter(|_| allowance.spend()).count(), 4);
        allowance.refill(allowance.counted_at + Duration::from_secs(50));
        assert_eq!(allowance.left.round(), 2.0);
        allowance.refill(allowance.counted_at + Duration::from_secs(5000));
        assert_eq!(allowance.left, 4.0);
    }

    #[test]
    fn an_ipv6_network_is_one_address() {
        let of = |text: &str| household(text.parse().unwrap());
        assert_eq!(of("2001:db8::1"), of("2001:db8::ffff:2"));
        assert_ne!(of("2001:db8::1"), of("2001:db8:0:1::1"));
        assert_ne!(of("::ffff:192.0.2.1"), of("::ffff:192.0.2.2"));
    }
}
