//! Gives the shared library a versioned name, and makes that name resolve in the build folder too.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    let (flag, versioned, plain) = match env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd" | "netbsd" | "openbsd") => {
            ("-soname,", format!("libcullis.so.{major}"), "libcullis.so")
        }
        Ok("macos") => ("-install_name,@rpath/", format!("libcullis.{major}.dylib"), "libcullis.dylib"),
        // Elsewhere a library ships inside its application, under its plain name.
        _ => return,
    };
    println!("cargo::rustc-cdylib-link-arg=-Wl,{flag}{versioned}");
    if let Err(error) = link_beside_library(&versioned, plain) {
        println!(
            "cargo::warning=programs look for {versioned}, which could not be linked to {plain}: {error}"
        );
    }
}

/// Cargo has no step after linking, so the link is made first, and dangles until the library is there.
fn link_beside_library(versioned: &str, plain: &str) -> io::Result<()> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let scripts = out_dir.ancestors().find(|folder| folder.ends_with("build"));
    let link = scripts.ok_or(io::ErrorKind::NotFound)?.with_file_name(versioned);
    if fs::symlink_metadata(&link).is_ok() {
        return Ok(());
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(plain, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(plain, link);
}
