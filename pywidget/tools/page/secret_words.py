"""The words by which a label says that something is secret, by language.

Commas part the terms. Case, accents and hyphens do not matter, and a space may be left out. A term
matches whole words, except on a side that has a `*`, and in scripts that have no spaces or that
join particles to their words.
"""

SECRET = {
    "en": """*password*, *passwd, pass word, pass code, pass phrase, pass key, pw, pwd, pin,
        pin code, otp, totp, 2fa, mfa, two factor, 2 factor, two step, 2 step, multi factor,
        authenticator, one time code, verification code, verify code, security code,
        confirmation code, auth code, authentication code, authorization code, authorisation code,
        recovery code*, backup code*, sms code, login code, sign in code, access code, reset code,
        unlock code, digit code, code we sent, code sent to, code from your, secret, token,
        bearer, api key*, access key, private key, secret key, signing key, encryption key,
        recovery key, master key, setup key, license key, licence key, product key, account key,
        app key, application key, auth key, recovery phrase, recovery words, seed phrase,
        seed words, backup phrase, wallet seed, mnemonic, security answer, memorable word,
        connection string, card number, card num, card no, cc number, cc num, cc no, credit card,
        debit card, cvv, cvv2, cvc, cvc2, csc, card verification, card code,
        social security number, ssn, mpin, maiden name, answer to your security question,
        see it again, shown again, shown only once""",
    "de": """*passwort*, *kennwort*, geheimzahl, geheimnis, tan nummer, *sicherheitscode,
        bestätigungscode, verifizierungscode, einmalcode, authentifizierungscode,
        wiederherstellungs*, zugangscode, zwei faktor*, *zugriffstoken, *zugangstoken,
        api schlüssel, privater schlüssel, geheimer schlüssel, zugriffsschlüssel, *kartennummer,
        *prüfnummer, prüfziffer""",
    "fr": """mot de passe, phrase secrète, code confidentiel, code de vérification,
        code de sécurité, code de confirmation, code d'authentification, code d'accès,
        usage unique, deux facteurs, double authentification, de récupération, code de secours,
        codes de secours, jeton, clé api, clé d'api, clé privée, clé secrète, clé d'accès,
        numéro de carte, numéro de la carte, carte bancaire, cryptogramme""",
    "es": """contraseña, clave de acceso, clave api, clave de api, clave privada, clave secreta,
        secreto, código de verificación, código de seguridad, código de confirmación,
        código de autenticación, código de acceso, un solo uso, dos factores, dos pasos,
        doble factor, de recuperación, frase semilla, número de tarjeta, número de la tarjeta,
        tarjeta de crédito""",
    "pt": """senha, palavra passe, segredo, chave de api, chave da api, chave api, chave privada,
        chave secreta, chave de acesso, código de verificação, código de segurança,
        código de confirmação, código de autenticação, código de acesso, dois fatores,
        duas etapas, de recuperação, número do cartão, cartão de crédito""",
    "it": """parola d'ordine, segreto, chiave api, chiave privata, chiave segreta,
        chiave di accesso, codice di verifica, codice di sicurezza, codice di conferma,
        codice di autenticazione, codice di accesso, codice monouso, due fattori, di recupero,
        numero della carta, numero di carta, numero carta, carta di credito""",
    "nl": """*wachtwoord*, verificatiecode, beveiligingscode, bevestigingscode, toegangscode,
        eenmalige code, tweestaps*, tweefactor*, herstelcode*, herstelzin, toegangstoken,
        api sleutel, privé sleutel, geheime sleutel, *kaartnummer""",
    "sv, da, no, fi": """*lösenord*, *adgangskode, *passord*, *salasana*, engångskod, engangskode,
        verifieringskod, bekræftelseskode, bekreftelseskode, vahvistuskoodi, säkerhetskod,
        sikkerhedskode, sikkerhetskode, turvakoodi, tvåfaktor*, tofaktor*, api nyckel, api nøgle,
        api nøkkel, api avain, privat nyckel, privat nøgle, privat nøkkel, yksityinen avain,
        återställningskod*, återställningsfras, *kortnummer, kortin numero""",
    "pl, cs": """hasło, hasła, heslo, kod weryfikacyjny, kod jednorazowy, kod bezpieczeństwa,
        dwuskładnikow*, odzyskiwania, klucz api, klucz prywatny, numer karty, ověřovací kód,
        bezpečnostní kód, jednorázový kód, soukromý klíč, api klíč, číslo karty""",
    "ro, hu, el": """parolă, cod de verificare, cheie privată, numărul cardului, *jelszó*,
        ellenőrző kód, privát kulcs, kártyaszám, κωδικός πρόσβασης, κωδικός επαλήθευσης,
        ιδιωτικό κλειδί, αριθμός κάρτας""",
    "ru, uk": """парол*, пин, пін, токен, секрет, секретн*, код подтверждения, проверочный код,
        код безопасности, код из смс, код из sms, одноразов*, двухфакторн*, код восстановления,
        фраза восстановления, сид фраза, резервный код, ключ api, api ключ, ключ доступа,
        закрытый ключ, приватный ключ, номер карты, код підтвердження, двофакторн*,
        приватний ключ, фраза відновлення, номер картки""",
    "tr": """şifre*, parola*, doğrulama kodu, güvenlik kodu, onay kodu, tek kullanımlık,
        iki faktörlü, kurtarma kodu, kurtarma ifadesi, erişim belirteci, api anahtarı,
        özel anahtar, gizli anahtar, kart numarası""",
    "id, vi": """kata sandi, kata laluan, kode verifikasi, kode keamanan, dua faktor, kunci api,
        kunci pribadi, frasa pemulihan, kode pemulihan, nomor kartu, mật khẩu, mã xác minh,
        mã xác thực, mã xác nhận, mã bảo mật, khóa api, khóa riêng, khóa bí mật, cụm từ khôi phục,
        số thẻ""",
    "zh": """密码, 密碼, 口令, 验证码, 驗證碼, 校验码, 动态码, 安全码, 安全碼, 卡号, 卡號, 令牌,
        權杖, 密钥, 密鑰, 秘钥, 金鑰, 私钥, 私鑰, 助记词, 助記詞, 恢复码, 恢复短语, 復原碼,
        双重验证, 两步验证""",
    "ja": """パスワード, パスコード, パスフレーズ, 暗証番号, 認証コード, 確認コード,
        セキュリティコード, ワンタイム, 二段階認証, 2段階認証, 二要素認証, トークン, apiキー,
        アクセスキー, シークレット, 秘密鍵, リカバリーフレーズ, リカバリーコード, シードフレーズ,
        バックアップコード, カード番号""",
    "ko": """비밀 번호, 암호, 인증 번호, 인증 코드, 보안 코드, 확인 코드, 2단계 인증, 토큰,
        api 키, 개인 키, 비밀 키, 복구 코드, 복구 구문, 복구 문구, 시드 구문, 카드 번호""",
    "ar, fa, he": """كلمة المرور, كلمة مرور, كلمة السر, رمز التحقق, رمز الأمان, رمز التأكيد,
        رمز الوصول, الرقم السري, المصادقة الثنائية, المفتاح الخاص, مفتاح خاص, مفتاح api,
        عبارة الاسترداد, رقم البطاقة, رمز عبور, گذرواژه, کد تایید, شماره کارت, סיסמה, סיסמא,
        קוד אימות, מפתח פרטי, מספר כרטיס""",
    "hi, th": """पासवर्ड, ओटीपी, सत्यापन कोड, सुरक्षा कोड, टोकन, निजी कुंजी, कार्ड नंबर, कार्ड संख्या,
        รหัสผ่าน, รหัสยืนยัน, รหัสความปลอดภัย, โทเค็น, คีย์ส่วนตัว, หมายเลขบัตร""",
}

SECRET_ALONE = "card, pass, clave, tan"
"""These say so only when they are the whole label."""

VAGUE = """
    code, enter code, enter the code, your code, key, value, word, answer, type here, código,
    codice, kod, код"""
"""A label that is only this leaves it to the heading to say what is meant."""
VERIFYING = "verif*, authenticat*, check your phone, check your e mail"
"""Under such a heading, a code is one that signs in."""
SIGNING_IN = "sign in, log in, confirm*, expires in, do not share"
"""In a sentence with one of these, a code is no coupon."""

BARE_CODE = """
    your code, use code, use the code, enter code, enter the code, this code, following code,
    check your phone, ihr code, dein code, votre code, tu código, su código, seu código,
    tuo codice, je code, uw code, ваш код"""
"""Digits after one of these sign in, though nothing says what kind of code they are."""
BARE_KEY = "key, keys, schlüssel, clé, chave, chiave, ключ"
"""With only this for a label, a long random value is a secret."""
VALUE = "value, wert, valeur, valor, valore, waarde, значение, 值, 値, 값"
"""The field beside one that holds a setting's name."""

NOT_CHOSEN = """
    card, pass, tan, token, pin, pin code, two factor, 2 factor, two step, 2 step, multi factor,
    2fa, mfa, authenticator, zwei faktor*, deux facteurs, dos factores, dos pasos,
    carte bancaire, tarjeta de crédito, cartão de crédito, carta di credito, see it again,
    shown again, shown only once"""
"""A word beside one of these is its kind or its brand, and no password."""
PASSWORD = """
    password, pass phrase, pass code, *passwort, *kennwort, mot de passe, contraseña, senha,
    *wachtwoord, *lösenord, *adgangskode, *passord, *salasana, hasło, heslo, parolă, *jelszó,
    пароль, şifre, parola, kata sandi, mật khẩu, 密码, 密碼, パスワード, 비밀 번호, كلمة المرور,
    סיסמה, पासवर्ड, รหัสผ่าน"""
"""The secrets that a sentence can give in plain words, with no colon."""

NOTICE = """
    characters, letters, digits, required, optional, missing, empty, blank, set, unset, none,
    never, hidden, changed, unchanged, reset, forgot, forgotten, created, updated, saved, stored,
    sent, expired, expires, revoked, active, enabled, disabled, valid, invalid, incorrect, wrong,
    match, matches, weak, too short, too long, too common, too similar, very strong, needed,
    encrypted, hashed, configured, provided, specified, given, used, string, true, false, null,
    yes, no, n a, zeichen, erforderlich, falsch, ungültig, geändert, caractères, obligatoire,
    incorrecte, caracteres, obligatorio, obligatoria, incorrecta, obrigatória, incorreta,
    caratteri, obbligatoria, errata, символов, неверный, numeric, incorrectly, zu kurz,
    zu üblich, zu schwach, gesetzt, abgelaufen, trop court, trop courant, trop faible, modifié,
    défini, expiré, demasiado corta, demasiado común, cambiada, изменен"""
"""What pages say about a password. Text with one of these, and otherwise only `PLAIN`, is read."""
PLAIN = """
    a, an, the, at, in, on, of, to, for, from, by, as, with, and, or, but, if, when, that, which,
    what, here, this, it, its, we, you, your, they, their, is, are, was, be, been, has, have,
    had, do, does, did, not, must, should, can, cannot, could, may, will, would, please, again,
    below, above, before, after, so, then, only, also, too, very, least, most, more, than, one,
    last, min, minimum, max, maximum, long, contain, include, number, symbol, uppercase,
    lowercase, hash, successfully, ago, today, yesterday, day, days, weeks, months, years,
    january, february, march, april, june, july, august, september, october, november, december,
    ist, nicht, und, oder, für, ein, zu, wurde, mindestens, est, au, moins, et, ou, pour, de, es,
    al, menos, y, o, para, mínimo, almeno, минимум, entirely, entered, twice, erfolgreich, avec,
    succès, correctamente, успешно, не"""
"""The words that hold a sentence together."""
ACTION = """
    show, hide, reveal, view, copy, edit, change, update, reset, set, save, cancel, close, add,
    remove, delete, revoke, create, generate, regenerate, rotate, manage, enable, disable, send,
    submit, continue, next, back, confirm, verify, login, ok, done, help, anzeigen, kopieren,
    ändern, speichern, weiter, afficher, copier, modifier, enregistrer, mostrar, copiar, cambiar,
    guardar, alterar, salvar, mostra, copia, modifica, salva, показать, изменить, сохранить, 显示,
    复制, 修改, 保存, 表示, コピー, 変更"""
"""A button with one of these acts on a secret, and does not show one."""
AFTER_PASSWORD = """
    field*, box, form, page, prompt*, manager*, management, protect*, authentication, recovery,
    requirement*, rule*, setting*, confirmation, validat*, hashing, storage, security, history,
    file*, database, entry, input, option*, argument*, parameter*, based, vergessen,
    zurücksetzen, bestätigen, wiederholen, oublié, actuel, actual, olvidada, atual, vergeten,
    format, portion, eingeben, setzen, festlegen, nueva, antigua"""
"""After "password", as in "Password manager", these name something else."""
OFFER = "off, discount, save, sale, checkout, coupon, promo*, voucher, free, rabatt*, réduction"
"""In a sentence with one of these, "use code" gives a coupon."""

COUNTED = "card, credit card, debit card, pass, token, secret"
"""A small number beside one of these is an amount."""
CARD_CODE = "cvv, cvv2, cvc, cvc2, csc, security code, cryptogramme, *prüfnummer"
"""The only secrets of three digits."""
CODE_LIST = "recovery codes, backup codes, wiederherstellungscodes, codes de secours"

REFERENCE = """
    order no, order number, order id, tracking no, tracking number, tracking id, tracking,
    invoice no, invoice number, serial number, sku, gtin, isbn, imei, bestellnummer,
    sendungsnummer"""
"""One in ten of these has a card's check digit by chance."""

HARMLESS = """
    secret santa, token bucket, design token, map pin, pin to, pin count, loyalty card number,
    library card number, membership card number, name on credit card, name on debit card,
    postal pin code, postal pin, area pin code, csrf*, adresse de récupération,
    mail de récupération, correo de recuperación, mail de recuperação, mail di recupero,
    wiederherstellungs e mail*"""
"""These hold a secret's word, and name something else."""

ABOUT_A_SECRET = """
    name, label, description, hint, type, method, policy, length, strength, expiry, expiration,
    expires, lifetime, limit, count, scope*, permissions, id, url, endpoint, holder, brand,
    symbol, question, subject, created, last used, amount, nickname, title, billing, zip, colour,
    color, size, style, shape, design, material, finish, position, location, price, quantity"""
"""After a secret's word, as in "Token name", these name something else."""

CONFIRMATION = """
    confirmation code, *bestätigungscode, code de confirmation, código de confirmación,
    código de confirmação, codice di conferma, bevestigingscode, код подтверждения, onay kodu,
    確認コード, 확인 코드, mã xác nhận, رمز التأكيد, digit code"""
BOOKING = """
    booking*, reservation*, order, flight, ticket, trip, hotel, airline, tracking, voucher,
    coupon, promo*, buchung*, reservierung*, bestell*, commande, reserva, pedido, prenotazione,
    ordine, boeking*, reservering*, бронир*, заказ*, rezervasyon*, 予約, 注文, 预订, 订单, 예약,
    주문, đặt phòng, الحجز"""
"""A confirmation code for one of these is a reference, and opens nothing."""
ENTRY_CODE = "access code, zugangscode, code d'accès, código de acceso, toegangscode"
PREMISES = "building, gate, door, apartment, entrance, courier, gebäude, immeuble, edificio"
"""An entry code for one of these is a part of the directions for a delivery."""
SURNAME = "last name, surname, family name, nachname, apellido*"
"""A form that asks for this beside a booking's words looks the booking up."""

POSTAL_PIN = "pin code, pin"
"""India's postcode, where it stands among the words of an address."""
POSTCODE = "pin code"
"""In text, six digits after this are that postcode."""
ADDRESS = """
    postal*, post code, zip*, city, town, street, state, district, locality, landmark,
    address line*, shipping, delivery, address"""
NOT_POSTAL = "e mail address, ip address, wallet address"
ACCOUNT = "card, sim, account, login, security, atm, bank, door, wallet, new, current"
"""With one of these in its label, a PIN is no postcode."""

NEVER_SECRET = """
    e mail, e mail address, your e mail, your e mail address, user name, search, filter, phone,
    phone number, mobile, mobile number, mobile phone, your phone number, your mobile number,
    quantity"""
"""A field with only this for a label is open, whatever the page's code calls it."""

PHRASE = """
    phrase, seed, mnemonic, recovery words, *phrase, frase, herstelzin, фраза, 助记词,
    助記詞, フレーズ, 구문, 문구"""
"""The secrets that are made of ordinary words."""

PIECE = "card, part, block, group, segment, digits"
"""The head of a column that holds a piece of a number."""

ONE_CHARACTER = """
    digit, character, char, box, code, ziffer, chiffre, dígito, cifra, cijfer, цифра, 位, 桁,
    자리"""
"""How one box of a code is labelled."""

SECRET_PATH = """
    *reset*, verify*, verification*, confirm*, activat*, invit*, token*, magic*, unsubscribe*,
    recover*, *password*, login, sign in, auth, share*, session*, *hook, *hooks, secret*, key,
    unlock"""
"""In an address, what follows one of these lets its holder in."""
