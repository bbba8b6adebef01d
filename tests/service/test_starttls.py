"""`greenroom serve --starttls`."""

import ssl

import pytest

from tests.cli.support import greenroom
from tests.service.harness import FREE_PORTS


def send_securely(world, trust, subject):
    with world.smtp() as client:
        client.starttls(context=trust)
        client.login(world.env["SMTP_USER"], world.env["SMTP_PASSWORD"])
        client.sendmail("app@example.com", ["ana@example.com"], f"Subject: {subject}\r\n\r\nHello")


def test_it_is_off_by_default(service):
    with service.default.smtp() as client:
        client.ehlo()
        assert not client.has_extn("starttls") and "SMTP_CA_FILE" not in service.default.env


def test_an_apps_trust_outlasts_a_restart_and_holds_for_its_home_only(start):
    service = start("--starttls")
    world = service.open()
    trust = ssl.create_default_context(cafile=world.env["SMTP_CA_FILE"])
    trust.verify_flags |= ssl.VERIFY_X509_STRICT
    send_securely(world, trust, "Before")
    service.kill()
    world = world.on(start(GREENROOM_STARTTLS="true"))
    send_securely(world, trust, "After")
    world.mail("Plain")
    assert [mail["subject"] for mail in world.api("GET", "/mail").json["data"]] == ["Before", "After", "Plain"]
    with pytest.raises(ssl.SSLCertVerificationError):
        send_securely(start("--starttls", home="other").default, trust, "Elsewhere")


def test_a_name_that_no_certificate_can_hold_is_refused(tmp_path):
    result = greenroom(tmp_path, "serve", *FREE_PORTS, "--starttls", "--advertise", "a_b.invalid")
    assert result.status == 2 and "--advertise" in result.err
