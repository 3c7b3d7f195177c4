//! Where burn runs.

use burn::tensor::Device;
use ludo_env::names::{self, UnknownName};
use ludo_jobs::{Error, Refusal, Result};

const NAMES: [&str; 4] = ["cpu", "flex", "wgpu", "cuda"];

/// The burn device that does the whole backward pass, or `None` for the processor's own sparse one.
pub(crate) fn open(name: &str) -> Result<Option<Device>> {
    match names::normalise(name).as_str() {
        "cpu" => Ok(None),
        "flex" => Ok(Some(Device::flex())),
        #[cfg(feature = "wgpu")]
        "wgpu" => working(name, || Device::wgpu(Default::default())),
        #[cfg(feature = "cuda")]
        "cuda" => working(name, || Device::cuda(0)),
        feature if NAMES.contains(&feature) => Err(Refusal::DeviceNotBuilt(feature.to_owned()).into()),
        _ => Err(Error::WrongCall(UnknownName::new("device", name, &NAMES).to_string())),
    }
}

/// burn panics when it finds no driver, so one sum is tried before a run depends on the device.
#[cfg(any(feature = "wgpu", feature = "cuda"))]
fn working(name: &str, open: fn() -> Device) -> Result<Option<Device>> {
    let attempt = || {
        let device = open();
        burn::tensor::Tensor::<1>::ones([2], &device).sum().into_data();
        Some(device)
    };
    std::panic::catch_unwind(attempt)
        .map_err(|_| Error::Stopped(format!("no {name} device answers; check its driver, or use the device cpu")))
}
