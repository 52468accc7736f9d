"""What is indexed of a folder of HTML, and what the two tools give the model."""

import json

import pytest

from builder.errors import BuildError
from builder.project.search_table import SearchTable
from builder.search.index import index_site
from pywidget.tools import ToolCallContext
from pywidget.tools.search.addresses import Addresses
from pywidget.tools.search.index import SiteIndex
from pywidget.tools.search.tools import SiteTools


def page(body, head="", lang="en"):
    return f'<!doctype html><html lang="{lang}"><head>{head}</head><body>{body}</body></html>'


class Indexed:
    def __init__(self, folder, pages, **settings):
        for path, content in pages.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content if type(content) is bytes else content.encode())
        self.built = index_site(folder, SearchTable(**settings))
        self.text = b"".join(self.built.files.values()).decode()
        self.read_bytes = 0

    async def _read(self, name):
        self.read_bytes += len(self.built.files[name])
        return self.built.files[name]

    async def _open(self):
        return SiteIndex(self.built.manifest, self._read)

    async def call(self, name, **arguments):
        tools = SiteTools(self._open, Addresses("https://example.com/docs/"))
        result = await tools.invoke(name, arguments, ToolCallContext("trace", None, "call"))
        return result.content if result.is_error else json.loads(result.content)

    async def search(self, query):
        return (await self.call("site.search", query=query))["sections"]

    async def urls(self, query):
        return [each["url"] for each in await self.search(query)]


async def test_a_section_has_its_address_its_headings_and_its_code_and_tables(tmp_path):
    body = """<main><h1>Settings</h1><p>Intro.</p><section id="net"><h2>Network</h2>
        <h3 id="hosts">Hosts<a class="headerlink" href="#hosts">¶</a></h3>
        <pre>if a &lt; b:\n    <b>ALLOWED_HOSTS</b> = []</pre>
        <table><tr><th>Name</th><th>Port</th><tr><td><p>web</p><p>site</p></td><td>80</td></table>
        </section></main>"""
    site = Indexed(tmp_path, {"a b/index.html": page(body)})
    assert await site.search("ALLOWED_HOSTS") == [
        {
            "url": "/docs/a%20b/#hosts",
            "headings": "Settings > Network > Hosts",
            "text": "```\nif a < b:\n    ALLOWED_HOSTS = []\n```\nName | Port\nweb site | 80",
        }
    ]


async def test_an_identifier_is_found_whole_before_its_parts(tmp_path):
    pages = {
        "a.html": page("Set MAX_AGE or use JsonResponse."),
        "b.html": page("Max age, max age."),
    }
    site = Indexed(tmp_path, pages)
    assert await site.urls("max_age") == ["/docs/a.html", "/docs/b.html"]
    assert await site.urls("json responses") == ["/docs/a.html"]


async def test_an_entry_of_a_reference_is_a_section_that_ends_with_its_definition(tmp_path):
    body = """<h1>API</h1><h2><a name="io"></a>Files</h2>
        <dl><dt id="open">open(path)</dt><dd>Gives a handle.</dd></dl><p>Afterword.</p>"""
    site = Indexed(tmp_path, {"api.html": page(body)})
    assert (await site.urls("handle"))[0] == "/docs/api.html#open"
    assert (await site.urls("afterword"))[0] == "/docs/api.html#io"


@pytest.mark.parametrize(
    "hidden",
    [
        page("<main><p>Shown</p><p data-agent-private>Zebra</p></main>"),
        page("<main><h1>Shown <span data-agent-private>Zebra</span></h1>Text</main>"),
        page("<div data-agent-private><main>Zebra</main></div>"),
        page("Shown", "<title data-agent-private>Zebra</title>"),
        page("Zebra", '<meta name="ROBOTS" content="follow, NoIndex">'),
        page("Zebra", '<meta name="robots" content="none">'),
        page("Zebra", '<meta http-equiv="refresh" content="0; url=other.html">'),
        "<body data-agent-private>Zebra",
        page("<p>Zebra</p><main>Shown</main><footer>Zebra</footer>"),
        page("<main><nav>Zebra</nav><script>Zebra</script><p hidden>Zebra</p><!--Zebra--></main>"),
        page('<ul><li><a href="other.html">Zebra</a> »</li></ul>Shown'),
    ],
)
def test_only_public_content_is_in_the_index(tmp_path, hidden):
    site = Indexed(tmp_path, {"a.html": hidden, "other.html": page("Horse")})
    assert "Horse" in site.text
    assert "zebra" not in site.text.lower()


async def test_a_theme_without_landmarks_is_told_by_what_it_repeats(tmp_path):
    theme = "<div><h1>Acme manual</h1></div><h1>Part {0}</h1>Text {0}<div>Copyright Acme</div>"
    site = Indexed(tmp_path, {f"{n}.html": page(theme.format(n)) for n in range(4)})
    assert "acme" not in site.text.lower()
    assert (await site.search("2"))[0]["headings"] == "Part 2"


async def test_exclude_and_selector_narrow_the_index_and_leave_no_names_in_it(tmp_path):
    body = page('<div class="text">Apple</div><main>Zebra</main>')
    paths = ["a.html", "drafts/zebra.html", "old-zebra.html", "b/old-zebra.html", "404.html"]
    pages = dict.fromkeys(paths, body) | {"plain.html": page("Apple"), "zebra.pdf": "%PDF"}
    site = Indexed(tmp_path, pages, exclude=["/drafts/", "**/old-*.html"], selector=".text")
    assert await site.urls("apple") == ["/docs/a.html"]
    assert "zebra" not in site.text.lower()


@pytest.mark.parametrize(
    ("lang", "text", "query"),
    [
        ("en-GB", "Restoring deleted files", "restore a file"),
        ("de", "Die Einstellungen der Häuser", "Haus"),
        ("fr", "Les données sauvegardées", "sauvegarder"),
        ("es", "La configuración", "configuracion"),
        ("ru", "Настройки сервера", "настройка"),
        ("hi", "किताबें पढ़ना", "किताब"),
        ("zh-CN", "如何恢复被删除的文件", "怎么恢复文件"),
        ("en", "使用Docker部署服务", "docker"),
        ("ja", "バックアップから復元します", "ﾊﾞｯｸｱｯﾌﾟの方法"),
        ("ko", "파일을 복원합니다", "파일 복원"),
    ],
)
async def test_words_are_found_in_their_other_forms(tmp_path, lang, text, query):
    site = Indexed(tmp_path, {"a.html": page(text, lang=lang), "b.html": page("Other 天气")})
    assert await site.urls(query) == ["/docs/a.html"]


@pytest.mark.parametrize("encoding", ["shift_jis", "euc-jp", "utf-16", "utf-8-sig"])
async def test_a_page_is_read_in_its_own_encoding(tmp_path, encoding):
    html = page("設定を保存", f'<meta charset="{encoding}">').encode(encoding)
    assert (await Indexed(tmp_path, {"a.html": html}).search("保存"))[0]["text"] == "設定を保存"


@pytest.mark.parametrize("href", ["../b.html#x", "/any/prefix/b.html#x"])
async def test_a_section_is_found_by_the_words_that_link_to_it(tmp_path, href):
    pages = {
        "guide/a.html": page(f'You can also <a href="{href}">undo</a> that.'),
        "b.html": page('<h1>B</h1>Intro<h2 id="x">Rolling back</h2>Run it.'),
    }
    assert "/docs/b.html#x" in await Indexed(tmp_path, pages).urls("undo")


async def test_a_heading_with_no_text_of_its_own_is_found(tmp_path):
    body = "<h1>A</h1><h2>Installing</h2><h3 id='mac'>Mac</h3>Drag it."
    assert await Indexed(tmp_path, {"a.html": page(body)}).urls("install") == ["/docs/a.html#mac"]


@pytest.mark.parametrize("names", ["ab", "ba"])
async def test_words_that_stand_together_come_first(tmp_path, names):
    texts = ["time flies and so on to the zone", "flies and so on to the time zone"]
    pages = {f"{name}.html": page(text) for name, text in zip(names, texts, strict=True)}
    assert (await Indexed(tmp_path, pages).urls("time zone"))[0] == f"/docs/{names[1]}.html"


async def test_a_page_and_a_folder_of_the_same_name_are_two_pages(tmp_path):
    site = Indexed(tmp_path, {"a.html": page("Apple"), "a/index.html": page("Pear")})
    for url, text in {"a.html": "Apple", "a/": "Pear", "a/index.html": "Pear"}.items():
        assert (await site.call("site.read", url=url))["sections"][0]["text"] == text


async def test_addresses_name_index_files_if_the_sites_own_links_do(tmp_path):
    site = Indexed(tmp_path, {"a/index.html": page('<a href="../index.html">Home</a><p>Apple')})
    assert await site.urls("apple") == ["/docs/a/index.html"]


async def test_a_long_page_is_read_in_parts_with_nothing_lost(tmp_path):
    lines = [f"Line {n} of the long section." for n in range(900)]
    body = "<h1>A</h1>Intro<h2 id='é'>Long</h2>" + "".join(f"<p>{line}</p>" for line in lines)
    site, read, more = Indexed(tmp_path, {"a/index.html": page(body)}), [], {}
    while more is not None:
        result = await site.call("site.read", url="https://example.com/docs/a#%C3%A9", **more)
        read += [line for each in result["sections"] for line in each["text"].split("\n")]
        more = {"start": result["next_start"]} if "next_start" in result else None
        assert len(json.dumps(result)) < 9000
    assert read == lines
    [found] = await site.search("line 777")
    assert "Line 777 " in found["text"]


@pytest.mark.parametrize(
    "url", ["/docs/none.html", "/a.html", "https://else.example/docs/a.html", "http://[", "b.html"]
)
async def test_only_an_indexed_page_can_be_read(tmp_path, url):
    pages = {"a.html": page("A"), "b.html": page("B", '<meta name="robots" content="noindex">')}
    assert "not a page of this site" in await Indexed(tmp_path, pages).call("site.read", url=url)


@pytest.mark.parametrize("query", ["", "?!", "zebra", "\ud800", "x" * 100_000], ids=range(5))
async def test_a_query_that_matches_nothing_gives_no_sections(tmp_path, query):
    assert await Indexed(tmp_path, {"a.html": page("Apple")}).search(query) == []


async def test_deep_nesting_loses_no_text(tmp_path):
    assert await Indexed(tmp_path, {"a.html": page("<div>" * 3000 + "Apple")}).urls("apple")


async def test_ten_times_the_pages_do_not_double_what_a_query_reads(tmp_path):
    read = []
    for count in (500, 5000):
        words = (" ".join(f"w{n}x{k}" for k in range(8)) for n in range(count))
        pages = {f"{n}.html": page(f"<main>common {own}</main>") for n, own in enumerate(words)}
        site = Indexed(tmp_path / str(count), pages)
        assert (await site.urls("common w7x1"))[0] == "/docs/7.html"
        read.append(site.read_bytes)
    assert read[1] < 2 * read[0]


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"selector": "div["}, "no CSS selector"), ({"selector": "#none"}, "matches '#none'")],
)
def test_a_selector_that_finds_nothing_is_named(tmp_path, settings, said):
    with pytest.raises(BuildError, match=said):
        Indexed(tmp_path, {"a.html": page("Apple")}, **settings)
