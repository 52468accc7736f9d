"""Secrets are known by their label and by their form, and what only looks like one is not."""

import pytest
from playwright.sync_api import expect
from support.model import Call
from support.outline import content, follow, locate, ref

# In pieces, so that no scanner takes this file for a leak.
RANDOM = "q7Zk2VbN9xLw4RtY8mPc" + "3HdF6sJg1AeU5oKi"
TOKEN = "ghp" + "_" + RANDOM
HEX = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"
UUID = "3f2b8c1e-7a4d-4e9b-b6c2-91d05e8a7f34"
KEY = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{RANDOM}\nAbcdEfg==\n-----END RSA PRIVATE KEY-----"
GROUPS = ["4539", "1488", "0343", "6467"]
PHRASE = "ridge apple motor velvet canal orbit lemon tiger spoon august relief zebra"


def each(template, values=GROUPS):
    return "".join(map(template.format, values))


def wide(digits):
    return "".join(chr(0xFF10 + int(digit)) for digit in digits)


def field(label, attributes=""):
    return f'<p><label>{label} <input value="7" {attributes}></label></p>'


def test_a_field_is_secret_by_its_label_in_the_common_languages(tools):
    labels = """Two-factor code, Personal access token, Private key, Recovery phrase, PIN code,
        Enter the 6-digit code, Confirmation code, Client secret, Card PIN, Bestätigungscode,
        Neues Kontopasswort, Code de vérification, Clé privée, Frase de recuperación, Senha,
        Chiave API, Wachtwoord, Hasło, Код подтверждения, ŞİFRE, Mật khẩu, 访问令牌, 秘密鍵,
        인증번호를 입력, رمز التحقق, पासवर्ड, รหัสผ่าน"""
    labels = [label.strip() for label in labels.split(",")]
    outline = tools.show("".join(map(field, labels)))
    assert content(outline) == [f"[textbox {label} (private, filled)]" for label in labels]
    given = [{"ref": ref(outline, "textbox Private key"), "value": "1"}]
    assert "is private" in tools.refusal("fill", fields=given)


@pytest.mark.parametrize(
    "markup",
    [
        field("PIN code", 'autocomplete="postal-code"'),
        field("PIN code", 'name="pin"') + "<label>City <input></label>",
        "<h2>Address</h2>" + field("PIN code"),
        field("Email", 'id="password-reset-email"'),
        field("Postal PIN code"),
        field("Booking confirmation code", 'name="confirmation_code"'),
        field("Code de confirmation de réservation"),
        field("Number of guests", 'maxlength="1"'),
        "".join(field(who, 'maxlength="1"') for who in ("Adults", "Children", "Pets", "Rooms")),
        field("Token name", 'name="token_name"'),
        field("Max tokens"),
        field("Name on card"),
        field("Public key"),
        field("Promo code"),
        field("Cc"),
        field("Token amount"),
        field("Billing ZIP", 'name="credit_card[zip]"'),
        field("Your email", 'id="forgot-password-email"'),
        field("Phone number for two-factor"),
        field("Mobile number (we'll send an OTP)"),
        field("Pin colour", 'name="pin_colour"'),
        field("Access code for the building", 'name="access_code"'),
        '<p><label>Name <input value="DB_HOST"></label>' + field("Value"),
        "<h2>Find your booking</h2>" + field("Confirmation code") + field("Last name"),
        "<h2>Discount</h2>" + field("Code"),
        each('<p>Item</p><input size="1" name="qty{}">', "12345"),
        "".join(field(f"Child {number} age", 'maxlength="1"') for number in "1234"),
        "<p><label>Two-factor <select><option>SMS<option>App<option>2</select></label>",
    ],
)
def test_a_field_that_only_looks_secret_can_be_read_and_filled(tools, markup):
    outline = tools.show(markup)
    assert "private" not in outline
    first = int(outline.split("\n[")[1].split()[0])
    assert '="2"' in tools("fill", fields=[{"ref": first, "value": "2"}])


def test_a_pin_code_beside_an_email_address_is_no_postcode(tools):
    assert "PIN code (private" in tools.show(field("Email address") + field("PIN code"))


def test_a_field_stays_secret_when_its_label_changes(tools):
    tools.show(field("<b>Recovery phrase</b>"))
    tools.page.evaluate("document.querySelector('b').textContent = 'Try again'")
    assert content(tools("read")) == ["[textbox Try again (private, filled)]"]


@pytest.mark.parametrize(
    ("markup", "secret"),
    [
        (f"<p>Copy {TOKEN} now", RANDOM[:8]),
        (f"<p>Copy <b>{TOKEN[:12]}</b>{TOKEN[12:]}", RANDOM[:8]),
        (f"<p>{RANDOM}", RANDOM[:8]),
        (f"<button>{TOKEN}</button><input value={TOKEN}><select><option>{TOKEN}", RANDOM[:8]),
        (f"<p>{'word ' * 57}<button>{'word ' * 57}{TOKEN}</button>", RANDOM[:8]),
        ("<p>AKIA" + "IOSFODNN7EXAMPLE", "IOSF"),
        ("<p>eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2lnbmF0dXJl", "eyJ"),
        (f"<pre>{KEY}</pre>", "Abcd"),
        (f"<p>{KEY}</p>", "Abcd"),
        (f"<textarea>{KEY}</textarea>", "Abcd"),
        ("<p>postgres://ada:hunter@db/shop", "hunter"),
        (f"<p>https://shop.test/reset/MQ/{HEX}/", HEX[:8]),
        (f"<p>API key: {HEX}", HEX[:8]),
        (f"<p>Your new token is shown once: {UUID}", UUID[:8]),
        (f"<dl><dt>Client secret<dd>{HEX} <button>Copy</button></dl>", HEX[:8]),
        (f"<table><tr><th>Token<th>User<tr><td>{HEX}<td>Ada</table>", HEX[:8]),
        (f"<table><tr><th>Token<td>{HEX}</table>", HEX[:8]),
        ("<p>Your verification code is 482 913.", "482"),
        ("<table><tr><th>Password<td>hunter2</table>", "hunter"),
        ("<p>Temporary password: Tr0ub4dor", "Tr0ub"),
        ("<p>Setup key: JBSW Y3DP EHPK 3PXP", "EHPK"),
        ("<h2>Recovery codes</h2><ul><li>a81f3-77c2e<li>0be41-9d3aa</ul>", "9d3aa"),
        (f"<h2>Recovery phrase</h2><p>{PHRASE}", "velvet"),
        (
            f"<h2>Seed phrase</h2><p>Write it down.<ol>{each('<li>{}', PHRASE.split())}</ol>",
            "velvet",
        ),
        ("<h2>Backup codes</h2><p>Keep them safe.<p>4821 9930<p>7730 1184", "1184"),
        ("<p>Recovery codes: a81f3-77c2e, 0be41-9d3aa", "9d3aa"),
        ("<h2>Recovery codes</h2><table><tr><td>a81f3-77c2e<td>0be41-9d3aa</table>", "9d3aa"),
        ("<p>ghp_" + "a" * 36, "aaaa"),
        (each('<input value="{}">', ["DE89", "3704", "0044", "0532", "0130", "00"]), "0532"),
        (f"<table><tr>{each('<th>Part {}', '1234')}<tr>{each('<td>{}')}</table>", "1488"),
        ("<p>Pay to DE89 3704 0044 0532 0130 00 BY FRIDAY", "3704"),
        ("<input value=GB29NWBK60161331926819>", "601613"),
        (each('<input value="{}">'), "1488"),
        (each('<p><label>Part <input value="{}"></label>'), "1488"),
        (each("<div>{}</div>"), "1488"),
        ("<p>" + "&nbsp;".join(GROUPS), "1488"),
        (f"<table><tr><td>Ada{each('<td>{}')}<td>12/30</table>", "1488"),
        (f"<table><tr><th>Who<th colspan=4>Number<tr><td>Ada{each('<td>{}')}</table>", "1488"),
        ("<p>Check your phone<p>" + each('<input maxlength="1" value="{}">', "xxxxxx"), '"x"'),
        ("<h2>Two-factor authentication</h2><label>Code <input value=482913></label>", "4829"),
        ("<p>Enter the verification code</p><input placeholder=Code value=482913>", "4829"),
        (
            "<h2>Seed phrase</h2>" + each("<label>Word 1 <input value={}></label>", PHRASE.split()),
            "velvet",
        ),
        ("<h2>Seed phrase</h2>" + each("<div>1.</div><div>{}</div>", PHRASE.split()), "velvet"),
        ("<label>Password, letter 2 <select><option>Q<option>Z</select></label>", '"Q"'),
        (f"<h3>API key</h3><p>Keep it safe.</p><input readonly value={HEX}>", HEX[:8]),
        (f"<h3>API key</h3><button>{HEX}</button>", HEX[:8]),
        (f"<h3>API key</h3><p>{HEX} Copy", HEX[:8]),
        (f"<p>Copy your token now. You will not be able to see it again!<p>{HEX}", HEX[:8]),
        ("<p>Password: <button>Tr0ub4dor</button>", "Tr0ub"),
        (
            f"<h1>API keys</h1><table><tr><th>For<th>Key<tr><td>A<td><a href=/>{HEX}</a></table>",
            HEX[:8],
        ),
        (
            "<div role=row><b role=columnheader>Name</b><b role=columnheader>Token</b></div>"
            '<div style="height: 20px; overflow: auto"><div role=row style="height: 50px">'
            f"<b role=cell>Shop</b><b role=cell>{HEX}</b></div></div>",
            HEX[:8],
        ),
        ("<pre>DB_PASSWORD=correcthorse</pre>", "horse"),
        ("<pre>SECRET_KEY = 'k2$x(9v!m_q0@z7)o5p-a3s6d=f+g'</pre>", "a3s6d"),
        ("<p>482913 is your verification code", "4829"),
        ("<p>Your verification code for Acme is 482913", "4829"),
        ("<p>Secret key: hunter22", "hunter"),
        ("<p>PIN code: 4829", "4829"),
        ("<p>Card PIN code: 482913", "4829"),
        ("<p>Your PIN is 4829", "4829"),
        ("<dl><dt>CVC<dd>737</dl>", "737"),
        ("<h2>Recovery codes</h2><p>One.<p>Two.<p>Three.<p>xkqvmbzr<p>0be419d3", "xkqv"),
        ("<h2>Recovery codes</h2><p>1. 48219930<p>2. 77301184", "1184"),
        ("<p>From DE89370400440532013000 to GB29NWBK60161331926819", "601613"),
        ("<input value=DE89&nbsp;3704&nbsp;0044&nbsp;0532&nbsp;0130&nbsp;00>", "3704"),
        ("<p>Password: sunflowermeadow", "meadow"),
        ("<p>Password: Summer(2027)", "2027"),
        ("<p>Passwort: Größe2027!", "Grö"),
        ("<p>Ihr Passwort lautet Größe2027!", "Grö"),
        ("<p>App password: abcd efgh ijkl mnop", "mnop"),
        ("<p>Wi-Fi password for guests: Sunflower (ask at the desk)", "Sunflower"),
        ("<p>Your password is sunflowermeadow.", "meadow"),
        ("<p>Password: <button>sunflowermeadow</button>", "meadow"),
        ("<textarea>User: ada\nPassword: sunflower\nHost: db</textarea>", "sunflower"),
        ("<dl><dt>Password<dd>sunflowermeadow</dl>", "meadow"),
        ("<dl><dt>Password<dd>Summer(2027)</dl>", "Summer"),
        ("<table><tr><th>Password<td>Sunflower</table>", "Sunflower"),
        ("<table><tr><th>User<th>Password<tr><td>Ada<td>sunflower</table>", "sunflower"),
        ("<p>Password: (Summer)2027", "2027"),
        ("<p>Password: ab12,cd34", "cd34"),
        ("<p>Password: Tr0ub4dor horse staple", "staple"),
        ("<p><b>Password</b> Summer(2027)", "Summer"),
        ("<h2>App password</h2><p>Copy it now.<p>abcd efgh ijkl mnop", "mnop"),
        ("<table><tr><th>User<td>ada<th>Password<td>sunflower</table>", "sunflower"),
        (
            "<table><tr><th>For<th>By<th>Name<th>Value<th>Made"
            "<tr><td>CI<td>Ada<td>DB_PASSWORD<td>Sunflower<td>May</table>",
            "Sunflower",
        ),
        ("<p>Password: the big dog", "dog"),
        ("<p>Password: safe", "safe"),
        ("<p>Password: set sail now", "sail"),
        ("<p>Password: sun in the meadow", "meadow"),
        ("<p>Password: Hello, world!", "world"),
        ("<p>Password: (tulip)", "tulip"),
        ("<p>Password<p>/tulip!", "tulip"),
        ("<h2>Password</h2><p>My dog has fleas.", "fleas"),
        ("<p>Password: Wrong1", "Wrong"),
        ("<dl><dt>Password<dd>Sunflower</dl>", "Sunflower"),
        ("<div>Password</div><div>Correct Horse Battery</div>", "Horse"),
        ("<div>Password</div><button>Sunflower</button>", "Sunflower"),
        ("<p><b>Password</b> Sunflower", "Sunflower"),
        ("<p>Wi-Fi password sunflower meadow", "meadow"),
        ("<p>密码<p>向日葵", "向日葵"),
        ("<p>你的密码是向日葵", "向日葵"),
        ("<p>Your password is blue sky morning.", "sky"),
        ("<p>The password for the guest wifi is tulip and it changes weekly.", "tulip"),
        ("<p>Sign in with username ada and password tulip to begin.", "tulip"),
        ("<p>Use tulip as your password.", "tulip"),
        ("<p>Your password has been reset to tulip.", "tulip"),
        ('<p>Try the default password "open sesame" first.', "sesame"),
        ("<p>Ihr Passwort ist sonnenblume", "blume"),
        ("<h1>Reset your password</h1><p>Xk29!a", "Xk29"),
        ("<h1>Reset your password</h1><p>Use this to sign in.<p>Tulip", "Tulip"),
        ("<p>We made you a temporary password.<p>tulip <button>Copy</button>", "tulip"),
        ("<p>Your code is A7K9PQ", "K9"),
        ("<p>Your code is a7k9pq", "k9"),
        ("<p>Your code is QXKZPT.", "QXK"),
        ("<p>Your code is A7K 9PQ", "9PQ"),
        ("<p>Your code<p>A7K-9PQ", "9PQ"),
        ("<p>A7K9PQ is your code", "K9"),
        ("<p>Enter code WDJB-MJHT on your TV", "MJHT"),
        ("<p>Use code TULIP42 to sign in", "TULIP"),
        ("<p>Your verification code A7K9PQ expires soon", "K9"),
        ("<p>Ihr Code lautet A7K9PQ", "K9"),
        ("<h2>Voicemail pin</h2><p>4829", "4829"),
        ("<p>Your Acme code is 482-913", "482"),
        ("<p>Your code is:<p>482913", "4829"),
        ("<p>Your code is 482913", "4829"),
        ("<p>Use code 482913 to sign in", "4829"),
        ("<p>482913 is your Acme code", "4829"),
        ("<h2>Verify your device</h2><p>Code: 482913", "4829"),
        (f"<p>Your code<div style='display: flex'>{each('<div>{}</div>', '482913')}</div>", "9"),
        (f"<p>Login code<div style='display: grid'>{each('<div>{}</div>', '482-913')}</div>", "9"),
        (f"<p>Verification code<table><tr>{each('<td>{}', 'AZK8QW')}</table>", "Q"),
        ("<pre>Authorization: Basic YWRhOmh1bnRlcg==</pre>", "YWRh"),
        ("<pre>curl -H 'authorization: Bearer sunflower'</pre>", "sunflower"),
        (
            "<label>Name <input value=DB_PASSWORD></label><label>Value <input value=horse></label>",
            "horse",
        ),
        ("<table><tr><td><input value=API_KEY><td><input value=horse></table>", "horse"),
        (f"<table><tr><td>User<td>Token<td>Made<tr><td>Ada<td>{HEX}<td>May</table>", HEX[:8]),
        (f"<table><tr><th>Name<th>Key<tr><td>Shop<td>{RANDOM[:20]}</table>", RANDOM[:8]),
        ("<h2>Seed phrase</h2>" + each("<button>{}</button>", PHRASE.split()), "velvet"),
        ("<h2>Seed phrase</h2>" + each("<p><button>1. {}</button>", PHRASE.split()), "zebra"),
        ("<p>" + "\u3000".join(map(wide, GROUPS)), wide("1488")),
        (each("<div>{}</div>", map(wide, GROUPS)), wide("1488")),
        ("<p>" + "\u200b".join(GROUPS), "1488"),
    ],
)
def test_a_secret_is_known_by_its_form_wherever_it_stands(tools, markup, secret):
    lines = content(tools.show(f"{markup}</select><p>The end"))
    assert secret not in "".join(lines)
    assert lines[-1] == "The end"
    assert tools("read", find=secret).startswith("No line matches.")


def test_what_only_looks_like_a_secret_is_read(tools):
    lines = [
        "Order 112-4839201-5573846, parcel 1Z999AA10123456784, ISBN 978-0-306-40615-7",
        f"Fixed the password reset form in commit {HEX[:7]}",
        f"Commit {HEX}",
        f"/orders/{UUID}/change/",
        "/blog/how-to-reset-your-password-in-2027/sk-learn-tips-for-beginners",
        "AbstractSingletonProxyFactoryBean2Configuration XMLHttpRequestEventTargetUploadV2",
        "Customer cus_NffrFeUfNV2Hib paid pi_3MtwBwLkdIwHu7ix28a3tqPa",
        "Set PASSWORD_HASHERS to Argon2PasswordHasher",
        "Token expires: 2027-03-01",
        "Booking confirmation code: X7K9PQ",
        "Password: at least 12 characters",
        "Credit card",
        "$120.00",
        "Debit card: 0.5% fee",
        "Card: 1250",
        "PIN code: 411001",
        "FedEx 449044304137828",
        "USPS 9400 5111 8992 2319 7427 90",
        "Order no. 4000123456789017",
        "/order/confirmation/100045821",
    ]
    figures = f"<table><tr>{each('<th>Q{}', '1234')}<tr>{each('<td>{}')}</table>"
    read = content(tools.show(each("<p>{}", lines) + figures))
    assert read[: len(lines)] == lines
    assert read[-1] == each("|{}")


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("<h1>Your booking</h1><p>Confirmation code: HMX7K9PQ", "HMX7K9PQ"),
        ("<h1>Your booking</h1><h2>Details</h2><dl><dt>Confirmation code<dd>HMX7K9PQ", "HMX7K9PQ"),
        ("<h1>Rolling pin</h1><p>RP-20394", "RP-20394"),
        ("<h1>The Secret Garden</h1><p>978-0-306-40615-7", "978-0-306-40615-7"),
        ("<h1>Reset your password</h1><p>Or call us.<p>0800 123 4567", "0800 123 4567"),
        ("<h1>Reset your password</h1><dl><dt>SKU<dd>RP-20394</dl>", "RP-20394"),
        ("<h1>Reset your password</h1><p>Check your inbox.", "Check your inbox."),
        ("<h1>Change password</h1><p>Email</p><input>", "Email"),
        ("<p>Password:<p>No password set.", "No password set."),
        ("<h2>Password</h2><button>Change</button>", "Change"),
        ("<p>Password must be at least 8 characters long", "must be at least 8 characters long"),
        ("<p>Enter your password twice. Password managers help.", "twice. Password managers"),
        ("<p>Das Passwort muss 8 Zeichen enthalten.", "muss 8 Zeichen"),
        ("<p>Your code is clean. Enter code BFCMX at checkout", "clean. Enter code BFCMX"),
        ("<p>The Secret: Dare to Dream", "Dare"),
        ("<p>sk-8-Hi-Black-White-Canvas", "sk-8-Hi-Black-White-Canvas"),
        ("<p>Your password is incorrect.", "incorrect"),
        ("<p>Your password is stored as a hash.", "stored"),
        ("<p>Password: Last changed in May", "Last changed in May"),
        ("<p>Two-factor: Authy. Credit card: Visa", "Authy. Credit card: Visa"),
        ("<ul><li><a href=/>Password</a><li><a href=/>Notifications</a></ul>", "Notifications"),
        ("<ul><li>Password<li>Notifications<li>Billing</ul>", "Billing"),
        ("<p>Error code 482913. Use code SAVE20 today", "482913. Use code SAVE20"),
        ("<p>Basic Authentication", "Authentication"),
        ("<table><tr><th>Key<th>Title<tr><td>SHOP-1234<td>Fix it</table>", "SHOP-1234"),
        (f"<p>Room {wide('1488')}", wide("1488")),
    ],
)
def test_what_only_stands_near_a_secrets_word_is_read(tools, markup, words):
    assert words in tools.show(markup)


@pytest.mark.parametrize(
    "path", [f"/reset/{HEX}", f"/reset/MQ/cxyz12-{HEX}/", f"/#/invite/{UUID}", f"/s/{RANDOM}"]
)
def test_a_secret_is_in_neither_the_title_nor_the_address(tools, path):
    before = tools.page.url
    outline = tools.show("x", f"history.replaceState(0, '', '{path}'); document.title = '{TOKEN}'")
    tools.page.evaluate(
        "url => { history.replaceState(0, '', url); document.title = 'Test' }", before
    )
    caption = outline.splitlines()[1]
    assert caption.startswith("(secret) (/")
    assert caption.rstrip("/)").endswith("/(secret")


def test_an_action_reports_that_a_secret_changed_but_not_the_secret(tools):
    outline = tools.show(f"""<p id="key">{TOKEN}</p><select><option>{TOKEN}</select>
        <button onclick="key.append('a')">Renew</button>""")
    assert tools("click", ref=ref(outline, "button Renew")).endswith("- (secret)\n+ (secret)")
    assert RANDOM[:8] not in tools.refusal("select", ref=ref(outline, "combobox"), options=["x"])


def test_what_covers_a_control_is_named_without_its_secrets(tools):
    outline = tools.show(f"""<button>Save</button><div style="position: fixed; inset: 0">
        <h2>Seed phrase</h2>{each("<button>{}</button>", PHRASE.split())}</div>""")
    refusal = tools.refusal("click", ref=ref(outline, "button Save"))
    assert "Seed phrase" in refusal
    assert "apple" not in refusal


def test_a_secret_on_a_button_is_not_on_its_card(beside, model):
    def task():
        page = yield Call("page.read")
        yield Call("page.click", {"ref": locate(page, "(secret)")})
        yield "Clicked."

    widget = beside("<h2>Seed phrase</h2>" + each("<button>{}</button>", PHRASE.split()))
    follow(model, task())
    widget.send("Click the first")
    expect(widget.part("approval")).to_contain_text("(secret)")
    widget.until_turn_ends(widget.button("Approve").click)
    assert "ridge" not in widget.page.evaluate("JSON.stringify(sessionStorage)")


@pytest.mark.parametrize(
    "unit", ["a1", "4242 ", "/key", "eyJ-", "sk-", "://a:", "pin: ", "AB12 ", "use password is "]
)
def test_a_very_long_run_of_near_secrets_is_read(tools, unit):
    tools.show(f"<p>{unit * 20_000} x<p>The end")
    assert "The end" in tools("read", find="the end")


def test_a_part_that_is_read_alone_is_judged_by_the_heading_above_it(tools):
    box = "style='height: 3em; overflow: auto'"
    codes = "".join(f"<p>{n}f3a9-77c1{n}</p>" for n in range(1, 6))
    outline = tools.show(f"<h2>Recovery codes</h2><div {box}>{codes}</div><p>After</p>")
    part = tools("read", ref=ref(outline, "area"))
    assert content(part)[1:] == ["(secret)"] * 5


def test_a_postal_pin_code_that_is_read_alone_can_still_be_filled(tools):
    outline = tools.show("<h2>Delivery address</h2><label>PIN code <input></label><p>After</p>")
    field = ref(outline, "textbox PIN code")
    assert content(tools("read", ref=field)) == ["[textbox PIN code]"]
    assert tools("fill", fields=[{"ref": field, "value": "560001"}]).startswith("Done")
