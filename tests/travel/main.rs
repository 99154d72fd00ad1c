//! Tiles, and the binary form.

#[path = "../common/mod.rs"]
mod common;
mod defects;
mod firmware;
mod forgeries;
mod golden;
#[path = "../common/property.rs"]
#[allow(dead_code, reason = "there is no table of pairs here")]
mod property;
mod records;
mod resuming;
mod tiles;
