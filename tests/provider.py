"""An OpenID Connect provider on loopback. It vouches at once for whatever `claims` holds."""

import hashlib
import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "workbench", "shared-secret"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "only"})


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def answer(self, value, status=200, **headers):
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        provider, (path, _, query) = self.server, self.path.partition("?")
        if path == "/.well-known/openid-configuration":
            paths = "authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri"
            self.answer({"issuer": provider.issuer} | {n: f"{provider.issuer}/{n}" for n in paths})
        elif path == "/jwks_uri":
            self.answer({"keys": [provider.published_key.as_dict(private=False)]})
        elif path == "/userinfo_endpoint":
            self.answer(provider.grants[self.headers["Authorization"].split()[1]]["claims"])
        elif path == "/authorization_endpoint":
            asked, code = dict(parse_qsl(query)), secrets.token_hex()
            provider.grants[code] = asked | {"claims": provider.claims}
            back = urlencode({"code": code, "state": asked["state"]})
            self.answer(None, 302, Location=f"{asked['redirect_uri']}?{back}")
        else:
            self.answer(None, 404)

    def do_POST(self):
        provider = self.server
        sent = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        grant = provider.grants[sent["code"]]
        proof = urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest())
        assert proof.decode().rstrip("=") == grant["code_challenge"]
        assert sent["redirect_uri"] == grant["redirect_uri"]
        assert self.headers["Authorization"][6:].encode() == b64encode(
            f"{CLIENT}:{SECRET}".encode()
        )
        now = int(time.time())
        claims = {"iss": provider.issuer, "aud": CLIENT, "iat": now, "exp": now + 60}
        claims |= {"nonce": grant["nonce"], **grant["claims"]}
        told = {name: value for name, value in claims.items() if name not in provider.withheld}
        token = jwt.encode({"alg": "RS256", "kid": "only"}, told, provider.signing_key)
        self.answer({"token_type": "Bearer", "access_token": sent["code"], "id_token": token})


@contextmanager
def provider_serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as provider:
        provider.issuer = f"http://127.0.0.1:{provider.server_port}"
        provider.grants, provider.claims, provider.withheld = {}, {}, ()
        provider.signing_key = provider.published_key = new_key()
        threading.Thread(target=provider.serve_forever, args=[0.05]).start()
        try:
            yield provider
        finally:
            provider.shutdown()
