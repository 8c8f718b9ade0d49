"""The `search` node's parameters."""

from pydantic import Field

from twmhar_ros.search.settings import SearchSettings


class SearchParameters(SearchSettings):
    map_frame: str = Field("map", min_length=1, description="The fixed frame of the list")
    radars: tuple[str, ...] = Field(
        (), description="The namespaces of the radars to follow; empty for all that are found"
    )
    database: str = Field(
        "~/.ros/twmhar_search.sqlite",
        min_length=1,
        description="Where the list is kept; a search that is there goes on",
    )
    page: bool = Field(True, description="Serve the commander's page")
    page_host: str = Field(
        "127.0.0.1", min_length=1, description="Where the page listens; 0.0.0.0 for every network"
    )
    page_port: int = Field(8642, ge=0, le=65535, description="The page's port; 0 for any free one")
