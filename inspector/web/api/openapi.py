"""The OpenAPI description, generated from the routes and their schemas."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

from flask import Flask
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from inspector.duties.paths import API_PREFIX
from inspector.web.access import View
from inspector.web.api.schemas import Problem
from inspector.web.errors import PROBLEM

# A pydantic model for JSON, or a media type for bytes.
Body = type[BaseModel] | str
PATH_NAMES = {"site_id": "site"}


@dataclass(frozen=True)
class Contract:
    gives: Body
    takes: Body | None = None
    query: Mapping[str, str] = field(default_factory=dict)
    stores: bool = True  # Whether the request body is stored.
    media_type: str = "application/json"  # Of a model that it gives.


def contract(
    gives: Body,
    takes: Body | None = None,
    *,
    stores: bool = True,
    media_type: str = "application/json",
    **query: str,
) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.contract = Contract(gives, takes, query, stores, media_type)  # type: ignore[attr-defined]
        return view

    return mark


@cache
def _schemas(models: frozenset[type[BaseModel]]) -> dict[str, Any]:
    """Build the JSON schemas. Cached, because it takes half a second and the route is public."""
    _, found = models_json_schema(
        [(model, "validation") for model in sorted(models, key=lambda model: model.__name__)],
        ref_template="#/components/schemas/{model}",
    )
    return dict(found["$defs"])


def describe(app: Flask) -> dict[str, Any]:
    paths: dict[str, dict[str, Any]] = {}
    models: set[type[BaseModel]] = {Problem}
    for rule in app.url_map.iter_rules():
        if rule.rule.startswith(API_PREFIX):
            view: Any = app.view_functions[rule.endpoint]
            models |= {m for m in (view.contract.gives, view.contract.takes) if isinstance(m, type)}
            path = re.sub(r"<(\w+)>", _placeholder, rule.rule.removeprefix(API_PREFIX))
            (method,) = set(rule.methods or ()) - {"HEAD", "OPTIONS"}
            paths.setdefault(path, {})[method.lower()] = _operation(view, path)
    schemes = {
        "token": {"type": "http", "scheme": "bearer"},
        "session": {"type": "apiKey", "in": "cookie", "name": app.config["SESSION_COOKIE_NAME"]},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Erosion Inspector", "version": version("erosion-inspector")},
        "servers": [{"url": API_PREFIX}],
        "security": [{name: []} for name in schemes],
        "paths": paths,
        "components": {"schemas": _schemas(frozenset(models)), "securitySchemes": schemes},
    }


def _placeholder(name: re.Match[str]) -> str:
    return f"{{{PATH_NAMES.get(name[1], name[1])}}}"


def _operation(view: Any, path: str) -> dict[str, Any]:
    terms: Contract = view.contract
    text = {"schema": {"type": "string"}}
    parameters = [
        {"name": name, "in": "path", "required": True, **text}
        for name in re.findall(r"{(\w+)}", path)
    ]
    parameters += [
        {"name": name, "in": "query", "description": about, **text}
        for name, about in terms.query.items()
    ]
    responses = {
        "200": {"description": "OK", "content": _content(terms.gives, terms.media_type)},
        "default": {"description": "Refused", "content": _content(Problem, PROBLEM)},
    }
    operation = {"operationId": view.__name__, "summary": view.__doc__, "parameters": parameters}
    if terms.takes:
        operation["requestBody"] = {"required": True, "content": _content(terms.takes)}
    if terms.takes and terms.stores:
        responses["200"]["description"] = "It had been stored already"
        responses["201"] = {"description": "Stored", "content": _content(terms.gives)}
    if getattr(view, "public", False):
        operation["security"] = []
    return {**operation, "responses": responses}


def _content(body: Body, media_type: str = "application/json") -> dict[str, Any]:
    if isinstance(body, str):
        binary = {"schema": {"type": "string", "format": "binary"}}
        return {body: {} if body == "application/json" else binary}
    return {media_type: {"schema": {"$ref": f"#/components/schemas/{body.__name__}"}}}
