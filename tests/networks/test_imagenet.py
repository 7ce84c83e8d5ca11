import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from torch.nn import functional

from tracker_core.networks.backbones.resnet import ResNet50
from tracker_core.networks.imagenet import fitted


@torch.no_grad()
def test_fitted_weights_compute_what_they_did_on_normalised_rgb():
    torch.manual_seed(0)
    original, crops = ResNet50(shortcut_kernel=1).eval(), torch.randint(256, (1, 63, 63, 6))
    rgb = (crops[..., :3].flip(-1) / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )
    expected = original(functional.pad(rgb, (0, 3)))
    for kernel in (1, 3):
        backbone = ResNet50(kernel).eval()
        backbone.load_state_dict(fitted(original.state_dict(), backbone))
        assert all(torch.allclose(a, b, atol=1e-4) for a, b in zip(backbone(crops), expected, strict=True))


class Hub(BaseHTTPRequestHandler):
    """Serves the wrong two megabytes."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"b"', "Content-Length": "2000000"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(2_000_000))

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("offline", "lines"),
    [
        ("1", ["use the compact profile"]),
        ("0", ["fetching the ImageNet backbone from Hugging Face (2 MB)", "is not the ResNet-50"]),
    ],
)
def test_a_backbone_that_cannot_be_had_gets_a_clear_message(offline, lines, lane_folder, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {
            "HF_HUB_CACHE": str(tmp_path),
            "HF_HUB_OFFLINE": offline,
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        }
        command = [
            "track",
            lane_folder,
            "--box",
            "1,1,9,9",
            "--profile",
            "paper",
            "--out",
            tmp_path / "out.csv",
        ]
        done = subprocess.run(
            [sys.executable, "-c", "import sys, wakeline.cli; sys.exit(wakeline.cli.main())", *command],
            env=os.environ | hub | {"NO_PROXY": "127.0.0.1"},
            capture_output=True,
            text=True,
            check=False,
        )
        server.shutdown()
    assert done.returncode == 1
    assert all(part in line for part, line in zip(lines, done.stderr.splitlines(), strict=True)), done.stderr
