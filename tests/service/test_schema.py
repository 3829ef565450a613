from django.core.management import call_command


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=str(tmp_path / "schema.yml"))

    assert "/api/v1/jobs/{id}/results/" in (tmp_path / "schema.yml").read_text()


def test_the_schema_describes_tokens_and_results(client):
    schema = client.get("/api/v1/schema/?format=json").json()

    assert schema["components"]["securitySchemes"]["bearerToken"]["scheme"] == "bearer"
    answers = schema["paths"]["/api/v1/score/"]["post"]["responses"]
    assert all(f"'{field}'" in str(answers["200"]) for field in ("interval", "words", "percentile"))
    assert "Job" in str(answers["202"])


def test_the_schema_page_loads_nothing_from_elsewhere(page_for, live_server):
    page = page_for()
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))

    page.goto("/api/v1/docs/")
    page.wait_for_selector("[data-path='/api/v1/score/']")

    assert all(address.startswith((live_server.url, "data:")) for address in addresses)
