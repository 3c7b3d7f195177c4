//! Where burn runs.

use burn::tensor::Device;
use ludo_env::names::{self, UnknownName};
use ludo_jobs::{Error, Result};

const NAMES: [&str; 3] = ["cpu", "flex", "wgpu"];

/// The burn device that does the whole backward pass, or `None` for the processor's own sparse one.
pub(crate) fn open(name: &str) -> Result<Option<Device>> {
    match names::normalise(name).as_str() {
        "cpu" => Ok(None),
        "flex" => Ok(Some(Device::flex())),
        "wgpu" => graphics_card().map(Some),
        "cuda" => Err(Error::WrongCall("there is no device cuda; the device wgpu trains on NVIDIA cards".to_owned())),
        _ => Err(Error::WrongCall(UnknownName::new("device", name, &NAMES).to_string())),
    }
}

/// burn panics when it finds no driver, so one sum is tried before a run depends on the device.
#[cfg(feature = "wgpu")]
fn graphics_card() -> Result<Device> {
    let attempt = || {
        let device = Device::wgpu(Default::default());
        burn::tensor::Tensor::<1>::ones([2], &device).sum().into_data();
        device
    };
    std::panic::catch_unwind(attempt)
        .map_err(|_| Error::Stopped("no wgpu device answers; check its driver, or use the device cpu".to_owned()))
}

#[cfg(not(feature = "wgpu"))]
fn graphics_card() -> Result<Device> {
    Err(ludo_jobs::Refusal::WgpuNotBuilt.into())
}
