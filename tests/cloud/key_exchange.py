"""The service that gives an access token for an assertion signed with a service account's key."""
import base64
import json
import subprocess
import time

from project import Refusal

ACCOUNT = "controller@demo"


def make_key(folder, address):
    subprocess.run(["openssl", "genrsa", "-out", folder / "account.pem", "2048"], check=True, capture_output=True)
    return json.dumps({"type": "service_account", "client_email": ACCOUNT, "token_uri": address,
                       "private_key": (folder / "account.pem").read_text()})


def check(folder, address, form):
    signed, _, signature = form["assertion"].rpartition(".")
    header, claims = (json.loads(base64.urlsafe_b64decode(part + "==")) for part in signed.split("."))
    # RS256 signs the same text the same way each time.
    expected = subprocess.run(["openssl", "dgst", "-sha256", "-sign", folder / "account.pem"], input=signed.encode(),
                              check=True, capture_output=True).stdout
    if not (form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer" and header["alg"] == "RS256"
            and base64.urlsafe_b64decode(signature + "==") == expected and claims["iss"] == ACCOUNT
            and claims["aud"] == address and claims["iat"] <= time.time() < claims["exp"]):
        raise Refusal(400, "invalid_grant", "The assertion is not valid")
