//! Links an installed shallownn, or else builds the one in this repository.

use std::env;
use std::path::{Path, PathBuf};

const ARCHIVE: &str = "libshallownn.a";

fn main() {
    let installed = pkg_config::Config::new()
        .range_version(concat!("1.", env!("CARGO_PKG_VERSION_MINOR")).."2")
        .cargo_metadata(false)
        .probe("shallownn");
    let Ok(installed) = installed else {
        return link_archive(&build_library());
    };

    // Cargo gives a dependency no way to set the RUNPATH of a program, which then could not find a
    // shared library outside the loader's own folders. So the archive comes first.
    let folders = &installed.link_paths;
    if let Some(archive) = folders.iter().map(|f| f.join(ARCHIVE)).find(|a| a.exists()) {
        watch(&archive);
        link_archive(&archive);
    } else {
        link_package("shallownn");
    }
}

/// Returns the path of the archive.
fn build_library() -> PathBuf {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("../../..");
    assert!(
        root.join("include/shallownn/nn.h").exists(),
        "pkg-config found no shallownn, and this copy of the crate is outside its repository: \
         install the C library, and add the folder of shallownn.pc to PKG_CONFIG_PATH"
    );

    // Not lib/bindings, where Cargo's own output may lie.
    let sources = root.join("lib").read_dir().unwrap().flatten().map(|entry| entry.path());
    let others = ["CMakeLists.txt", "cmake", "include"].map(|name| root.join(name));
    for path in sources.filter(|path| !path.ends_with("bindings")).chain(others) {
        watch(&path);
    }

    // Unoptimised kernels would make a debug build of the program useless.
    let prefix = cmake::Config::new(&root)
        .profile("Release")
        .define("SHALLOWNN_INSTALL", "ON")
        .define("CMAKE_INSTALL_LIBDIR", "lib")
        .build();
    prefix.join("lib").join(ARCHIVE)
}

fn link_archive(archive: &Path) {
    println!("cargo:rustc-link-search=native={}", archive.parent().unwrap().display());
    println!("cargo:rustc-link-lib=static=shallownn");
    link_package("lapacke");
    link_package("openblas");
}

fn link_package(name: &str) {
    if let Err(error) = pkg_config::probe_library(name) {
        panic!("shallownn needs {name}: {error}");
    }
}

fn watch(path: &Path) {
    println!("cargo:rerun-if-changed={}", path.display());
}
