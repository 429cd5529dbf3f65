//! Finding the libraries, and what is said when they will not do.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::system::{convolve, home, isolated, open, set};

const VARIABLE: &str = "GSMAX_NVIDIA_LIBRARIES";
const SITE_PACKAGES: &str = "lib/python3.12/site-packages";

/// Copies the stand-ins into these folders. Only valid before [`VARIABLE`] is changed.
fn install(cudnn: &Path, cublas: &Path) {
    for file in Path::new(&std::env::var_os(VARIABLE).unwrap()).read_dir().unwrap() {
        let file = file.unwrap();
        let is_cudnn = file.file_name().to_string_lossy().contains("cudnn");
        let folder = if is_cudnn { cudnn } else { cublas };
        fs::create_dir_all(folder).unwrap();
        fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
}

/// A Python environment as pip leaves it, with cuBLAS in this wheel's folder.
fn environment(cublas_wheel: &str) -> PathBuf {
    let root = home().join("my environment");
    let wheels = root.join(SITE_PACKAGES).join("nvidia");
    install(&wheels.join("cudnn/lib"), &wheels.join(cublas_wheel).join("lib"));
    root
}

/// A folder with both libraries, and the only one that is searched.
fn named_folder() -> PathBuf {
    let folder = home().join("libraries");
    install(&folder, &folder);
    set(VARIABLE, &folder);
    folder
}

/// Leaves the search nothing but the system's own folders.
fn forget_environment() {
    let variables = [VARIABLE, "VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"];
    variables.into_iter().for_each(|variable| set(variable, ""));
}

fn assert_found() {
    let device = open();
    assert_eq!(device.backend().advice(), None);
    assert_eq!(device.name(), "emulated GPU, cuDNN 9.0.0, cuBLAS 12.0.0");
    assert_eq!(convolve(&device, 1).len(), 1);
}

/// Our own kernel runs, and one line gives the `cause` and the cure. Returns that line.
fn assert_advised(cause: &str) -> String {
    let device = open();
    let advice = device.backend().advice().expect("there is advice");
    for part in
        [cause, "own, slower kernels", "`pip install --target DIR nvidia-cudnn-cu1", VARIABLE]
    {
        assert!(advice.contains(part) && !advice.contains('\n'), "no {part:?} in {advice:?}");
    }
    assert_eq!(device.name(), "emulated GPU, own kernels");
    assert!(convolve(&device, 1).is_empty());
    advice
}

#[test]
fn an_active_environments_wheels_are_found() {
    isolated(|| {
        let root = environment("cublas");
        forget_environment();
        set("VIRTUAL_ENV", root);
        assert_found();
    });
}

#[test]
fn wheels_for_cuda_13_are_found_under_a_named_environment() {
    isolated(|| {
        let root = environment("cu13");
        let folder = root.join(SITE_PACKAGES).join("nvidia/cu13/lib");
        for library in ["libcublas.so", "libcublasLt.so"] {
            let [old, new] = [12, 13].map(|cuda| folder.join(format!("{library}.{cuda}")));
            fs::rename(old, new).unwrap();
        }
        set("GSMAX_DOUBLE_CUDA_VERSION", "13000");
        set(VARIABLE, root);
        assert_found();
    });
}

#[test]
fn the_loaders_path_is_searched_past_an_incomplete_environment() {
    isolated(|| {
        let (root, folder) = (environment("cublas"), named_folder());
        fs::remove_dir_all(root.join(SITE_PACKAGES).join("nvidia/cublas")).unwrap();
        forget_environment();
        set("CONDA_PREFIX", root);
        set("LD_LIBRARY_PATH", folder);
        assert_found();
    });
}

#[test]
fn python_is_asked_for_its_wheels() {
    isolated(|| {
        let packages = environment("cublas").join(SITE_PACKAGES);
        let python = home().join("python3");
        fs::write(&python, format!("#!/bin/sh\necho; echo '{}'\n", packages.display())).unwrap();
        fs::set_permissions(python, fs::Permissions::from_mode(0o755)).unwrap();
        forget_environment();
        set("PATH", home());
        // A cuDNN among the system's folders comes first, and cannot start on the emulated driver.
        match open().backend().advice().filter(|advice| advice.contains("did not start")) {
            Some(advice) => eprintln!("skipped: {advice}"),
            None => assert_found(),
        }
    });
}

#[test]
fn no_libraries() {
    isolated(|| {
        set(VARIABLE, home());
        let advice = assert_advised(&format!("cuDNN 9 was not found in {}", home().display()));
        assert!(advice.contains("nvidia-cudnn-cu13"));
    });
}

#[test]
fn the_folder_that_the_advice_gives_is_found() {
    isolated(|| {
        set(VARIABLE, environment("cublas").join(SITE_PACKAGES));
        assert_found();
    });
}

#[test]
fn cudnn_8() {
    isolated(|| {
        fs::write(home().join("libcudnn.so.8"), "").unwrap();
        set(VARIABLE, home());
        assert_advised("libcudnn.so.8 is older than cuDNN 9");
    });
}

#[test]
fn cudnn_without_cublas() {
    isolated(|| {
        fs::remove_file(named_folder().join("libcublas.so.12")).unwrap();
        assert_advised("has no cuBLAS 12 or 13 with it");
    });
}

#[test]
fn cudnn_without_a_part() {
    isolated(|| {
        fs::remove_file(named_folder().join("libcudnn_heuristic.so.9")).unwrap();
        assert_advised("lacks libcudnn_heuristic.so.9");
    });
}

#[test]
fn a_part_that_is_no_library() {
    isolated(|| {
        fs::write(named_folder().join("libcublasLt.so.12"), "").unwrap();
        assert_advised("libcublasLt.so.12 did not load");
    });
}

#[test]
fn a_library_without_our_functions() {
    isolated(|| {
        let folder = named_folder();
        fs::copy(folder.join("libcublasLt.so.12"), folder.join("libcublas.so.12")).unwrap();
        assert_advised("cublasGetProperty did not load");
    });
}

#[test]
fn parts_from_different_releases() {
    isolated(|| {
        set("GSMAX_DOUBLE_FAULT", "mixed-parts");
        assert_advised("CUDNN_STATUS_SUBLIBRARY_VERSION_MISMATCH");
    });
}

#[test]
fn cudnn_and_cublas_for_different_cudas() {
    isolated(|| {
        set("GSMAX_DOUBLE_CUDA_VERSION", "13000");
        assert_advised("is for CUDA 13, but the cuBLAS with it is not");
    });
}

#[test]
fn libraries_that_are_newer_than_the_driver() {
    isolated(|| {
        set("GSMAX_DOUBLE_CUDA_VERSION", "13000");
        set("GSMAX_EMULATOR_VERSION", "12040");
        let advice = assert_advised("is for CUDA 13, but the driver only supports CUDA 12");
        assert!(advice.contains("nvidia-cudnn-cu12"));
    });
}

#[test]
fn a_v100_is_told_of_a_cudnn_that_still_supports_it() {
    isolated(|| {
        set("GSMAX_DOUBLE_CUDNN_VERSION", "91100");
        set("GSMAX_EMULATOR_CAPABILITY", "75");
        assert_eq!(open().backend().advice(), None);
        set("GSMAX_EMULATOR_CAPABILITY", "70");
        let advice = open().backend().advice().unwrap();
        assert!(advice.contains("no longer supports this card"), "{advice}");
        assert!(advice.contains(r#"--target DIR "nvidia-cudnn-cu12<9.11"`"#), "{advice}");
    });
}

#[test]
fn a_v100_takes_the_last_cudnn_that_supports_it() {
    isolated(|| {
        set("GSMAX_DOUBLE_CUDNN_VERSION", "91002");
        set("GSMAX_EMULATOR_CAPABILITY", "70");
        assert_eq!(open().backend().advice(), None);
    });
}
