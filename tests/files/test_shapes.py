"""Exports in the shapes that they come in. All are invented, and their texts model-written."""

import json

import pytest

from aspectlite.files.columns import UnclearColumns
from aspectlite.files.reviews import ReadOptions, open_reviews
from aspectlite.results import Result


def shape(name, content, texts, rating=None, date=None, reviews=None):
    if not isinstance(content, str):
        return pytest.param("a.json", json.dumps(content, indent=1), texts, rating, date, reviews, id=name)
    lines = "\n".join(line.strip() for line in content.strip().splitlines())
    return pytest.param("a.csv", lines, texts, rating, date, reviews, id=name)


def untitled(*names):
    return dict.fromkeys(names, "")


def headed(*names):
    return {name: name for name in names}


SHAPES = [
    shape(
        "a product's title and the review's",
        """asin,product_title,star_rating,helpful_votes,total_votes,review_headline,review_body,review_date
        B01,Steel kettle with a quiet lid,5,12,14,Boils fast,I use it all day long,2025-01-03
        B02,Glass teapot for loose leaves,1,0,2,Cracked,It broke in the first week,2025-01-04""",
        untitled("review_headline", "review_body"),
        "star_rating",
        "review_date",
    ),
    shape(
        "a title that is the product's",
        """title,review,score
        The Long Winter,Slow to start but worth it,8
        Night at the Harbour,The ending made no sense,3
        Paper Kingdoms,Lovely drawings throughout,9""",
        untitled("review"),
        "score",
    ),
    shape(
        "a place's name, its average and its owner's words",
        """title,totalScore,count,text,textTranslated,stars,publishedAtDate,ownerResponse,ownerResponseDate
        Cafe Linden,4.3,210,Great cake,,5,2025-02-01,Come again soon,2025-02-09
        Cafe Linden,4.3,210,Cold coffee,,2,2025-02-02,,
        Cafe Linden,4.3,210,,,4,2025-02-03,,""",
        untitled("text"),
        "stars",
        "publishedAtDate",
        reviews=2,
    ),
    shape(
        "a bare rating that is the average",
        """name,rating,review_text,owner_answer,owner_answer_timestamp,review_rating,review_timestamp
        Cafe Linden,4.3,Great cake,Come again soon,1740000000,5,1739000000
        Cafe Birch,4.6,Cold coffee,,,2,1739100000""",
        untitled("review_text"),
        "review_rating",
        "review_timestamp",
    ),
    shape(
        "only an average, a helpfulness score and a reply's date",
        """hotel,hotel_rating,helpfulness_score,comment,reply_date
        Alder,8.4,3,Noisy room,2025-01-01
        Birch,7.9,1,Kind staff,2025-01-02""",
        untitled("comment"),
    ),
    shape(
        "questions about software",
        """Job Title,Review Title,What do you like best?,What do you dislike?,Company size,Star rating
        Head of sales and marketing,Solid tool,reports,the price,Small business with under 50 staff,4
        Engineer in the platform team,Not for us,nothing,slow search,Enterprise with over 1000 staff,2""",
        untitled("Review Title") | headed("What do you like best?", "What do you dislike?"),
        "Star rating",
    ),
    shape(
        "a form with personal details and choices",
        """Timestamp,Your name?,Which branch?,How satisfied were you?,Why?,How did you hear about us?
        2025/03/01 9:00,Ann Lee,North Street,Very satisfied,Quick service,From a friend or a relative
        2025/03/02 9:00,Bo Diaz,High Road,Dissatisfied,Long queue,An advert on the radio
        2025/03/03 9:00,Cy Obi,North Street,Neutral,,From a friend or a relative
        2025/03/04 9:00,Di Roy,Mill Lane,Satisfied,Nice staff,I walked past the shop""",
        headed("Why?"),
        "How satisfied were you?",
        "Timestamp",
        reviews=3,
    ),
    shape(
        "several choices to a cell",
        """id,What did you like most?,Any other comments?
        1,Price;Range of goods,The tills were slow
        2,Friendly staff,
        3,Price;Friendly staff,Love the bakery
        4,Range of goods,Hard to park
        5,Price,Good
        6,Friendly staff;Range of goods,Good""",
        headed("Any other comments?"),
    ),
    shape(
        "a second header row that only names kinds of answer",
        """Respondent ID,Start Date,How likely are you to recommend us?,What could we do better?
        ,,Response,Open-Ended Response
        1001,03/14/2025 10:00:00 AM,9,parking
        1002,03/15/2025 11:00:00 AM,0,shorter waits""",
        headed("What could we do better?"),
        "How likely are you to recommend us?",
        "Start Date",
        reviews=2,
    ),
    shape(
        "codes above questions",
        """submitted,V1,V2,V3
        Date of submission,Overall how would you rate us,What went well?,What went wrong?
        2025-01-01,4,the food,the wait
        2025-01-02,2,,cold soup""",
        {"V2": "What went well?", "V3": "What went wrong?"},
        "V1",
        "submitted",
        reviews=2,
    ),
    shape(
        "codes alone",
        """id,Q1,Q2,Q3
        1,4,The nurses were very kind,I waited for three hours
        2,2,The ward was clean enough,Nobody explained the results""",
        untitled("Q2", "Q3"),
    ),
    shape(
        "comments on several things",
        """visit_date,created_at,food_comments,service_comments,internal_notes
        2025-01-01,2025-01-05,Too salty,Great,Gave a voucher to this guest
        2025-01-02,2025-01-06,Lovely,Slow,""",
        {"food_comments": "Food comments", "service_comments": "Service comments"},
        date="created_at",
    ),
    shape(
        "a reply that only its words give away",
        """Liked,Disliked,Notes
        The view,The lift,"Thank you for your review, we hope to see you again."
        No liked,Thin walls,We are very sorry to hear about the noise.""",
        headed("Liked", "Disliked"),
    ),
    shape(
        "a bare response beside a review",
        """Review,Response,Response date,Date,Recommended
        Fits well,Glad that you like it so much,2025-01-09,2025-01-01,Yes
        Too small,Do send it back to us,2025-01-09,2025-01-02,No""",
        untitled("Review"),
        "Recommended",
        "Date",
    ),
    shape(
        "a response that is the review",
        """Response ID,Response date,NPS,Response
        a1,2025-01-01,10,Quick delivery
        a2,2025-01-02,3,Box was wet""",
        untitled("Response"),
        "NPS",
        "Response date",
    ),
    shape(
        "a cleaned copy, and a title cut from the text",
        """summary,review,clean_review
        The lid is stiff,The lid is stiff and it leaks,lid stiff leaks
        Boils very fast,Boils very fast and looks good,boils fast looks good""",
        untitled("review"),
    ),
    shape(
        "a translation",
        """Review,Translated review
        Der Deckel klemmt leider,Sadly the lid sticks
        Muy buena tetera,A very good teapot""",
        untitled("Translated review"),
    ),
    shape(
        "a ticket",
        """Ticket ID,Subject,Description,Status,Satisfaction,Created
        1,Cannot log in,The code never arrives on my phone,Open,Bad,2025-01-01
        2,Refund,I was charged twice for one order,Solved,Good,2025-01-02""",
        untitled("Subject", "Description"),
        "Satisfaction",
        "Created",
    ),
    shape(
        "dotted names in a flat file",
        """name,reviews.date,reviews.numHelpful,reviews.rating,reviews.text,reviews.title,reviews.username
        Steel Kettle,2025-01-01,3,5,Boils in a minute,So quick,ann
        Steel Kettle,2025-01-02,0,2,The lid sticks,Meh,bo""",
        untitled("reviews.title", "reviews.text"),
        "reviews.rating",
        "reviews.date",
    ),
    shape(
        "repeats are reviews",
        "stars,review\n"
        + "5,Good\n" * 30
        + "4,N/A\n3,The user didn't write a review and left just a rating.",
        untitled("review"),
        "stars",
        reviews=30,
    ),
    shape(
        "a few rows over and over",
        "Pros,Cons\n" + "the pay,long shifts\nkind people,old tools\n" * 20,
        headed("Pros", "Cons"),
    ),
    shape(
        "a comment on the review, and fields of the review that are not its text",
        """Review Title,Review Content,Review Source,Comment Content,comment_author,Emotion (1-5)
        Love It Already,Soft and warm,Email invite,So happy that you love it Ann,Shop team,5
        Very Itchy Wool,Scratches my neck,Web form,Write to us and we will swap it,Shop team,2""",
        untitled("Review Title", "Review Content"),
        "Emotion (1-5)",
    ),
    shape(
        "a verdict called feedback",
        "Feedback,Comment\nPositive,Fast postage\nNegative,Never arrived",
        untitled("Comment"),
    ),
    shape(
        "a reason from a list, with details",
        """cancellation_reason,cancellation_details
        It is too expensive for me,We only used two of the features
        I switched to another product,Exports kept failing for large files
        It is too expensive for me,
        I switched to another product,Sync was too slow""",
        untitled("cancellation_details"),
    ),
    shape(
        "rules, gaps and totals",
        "id,stars,review\n\n-,-,\n1,5,Good\n2,1,Total\nTotal,6,\n```",
        untitled("review"),
        "stars",
        reviews=2,
    ),
    shape(
        "the ends of the scale beside the rating",
        [{"_score": 1, "body": "Leaks", "stars": {"min": 1, "best": 5, "value": 2}}],
        untitled("body"),
        "stars.value",
    ),
    shape(
        "a table by columns",
        {"review": {"0": "Good lid", "1": "Bad lid"}, "stars": {"0": 5, "1": 1}},
        untitled("review"),
        "stars",
        reviews=2,
    ),
    shape(
        "names apart", {"columns": ["stars", "review"], "data": [[5, "Good"]]}, untitled("review"), "stars"
    ),
    shape(
        "pages of reviews",
        {"reviews": [{"page": 1, "items": [{"comment": "Good"}, {"comment": "Bad"}]}]},
        untitled("comment"),
        reviews=2,
    ),
    shape(
        "both parties' feedback, and a date under no such name",
        """left_on,build,buyer_feedback,seller_feedback
        14 March 2025,1.2.10,Came well packed,Prompt payment
        15 March 2025,1.2.11,Wrong size,Hard to reach""",
        untitled("buyer_feedback"),
        date="left_on",
    ),
    shape(
        "feedback on the seller, and comments about a manager",
        "Product feedback,Seller feedback,Comments about the manager\nToo small,Quick to ship,Kind",
        headed("Product feedback", "Seller feedback", "Comments about the manager"),
    ),
    shape(
        "what the business wrote of the guest, and did next",
        """Public review,Host review of guest,Case notes
        Bright and quiet flat,Left the kitchen in a mess,Rang her and offered one night free
        The host canceled this booking. This is an automated posting.,,""",
        untitled("Public review"),
        reviews=1,
    ),
    shape(
        "the reviewer's title",
        "Reviewer Title,Title,Pros\nHead of sales,Solid tool,reports\nData engineer,Not for us,search",
        untitled("Title") | headed("Pros"),
    ),
    shape(
        "a topic's title, and a description that names the product",
        """Description,Service Title,Service Comment,Product Title,Product Comment
        Steel Kettle with a Quiet Lid,So quick,Came the next day,Kettle,Boils fast
        Glass Teapot for Loose Leaves,Never again,Left in the rain,Teapot,It drips""",
        untitled("Service Title") | headed("Service Comment", "Product Comment"),
    ),
    shape(
        "when a survey was sent, and when it was answered",
        "sent_at,responded_at,nps,comment\n2025-01-01,2025-01-04,9,Good",
        untitled("comment"),
        "nps",
        "responded_at",
    ),
    shape(
        "the listing's date, and ratings of parts",
        "dateAdded,reviews.date,reviewDetailedRating.Food,stars,text\n2020-01-01,2025-01-04,2,4,Good",
        untitled("text"),
        "stars",
        "reviews.date",
    ),
    shape(
        "answers under the name of their type",
        {
            "items": [
                {
                    "submitted_at": "2025-01-01",
                    "answers": [
                        {"field": {"id": "a1", "ref": "rating"}, "type": "number", "number": stars},
                        {"field": {"id": "a2", "ref": "what_went_wrong"}, "type": "text", "text": said},
                    ],
                }
                for stars, said in [(2, "parking"), (1, "the long wait")]
            ]
        },
        {"answers.what_went_wrong": "what went wrong"},
        "answers.rating",
        "submitted_at",
        reviews=2,
    ),
    shape(
        "a list of questions and answers",
        [
            {
                "answers": [
                    {"question": "Which shop?", "answer": "York"},
                    {"question": "Why?", "answer": "Slow"},
                ]
            }
        ],
        {"answers.Why?": "Why?"},
        reviews=1,
    ),
    shape(
        "a note to the business, a count of stars, and other days",
        """Hire date,Date ordered,Rating date,Number of stars,Review,Note to the host
        2019-01-01,2025-01-01,2025-01-03,4,Lovely garden,The tap drips""",
        untitled("Review") | headed("Note to the host"),
        "Number of stars",
        "Rating date",
    ),
    shape("a rating that is denied", "Rating,Review\nNot satisfied,Too slow", untitled("Review"), "Rating"),
    shape(
        "one text twice, under no known name",
        [{"snippet": "It boils very fast indeed", "extracted": {"original": "It boils very fast indeed"}}],
        untitled("snippet"),
    ),
    shape(
        "names run together",
        """STARRATING,REVIEWTITLE,REVIEWTEXT,OWNERREPLY,POSTEDDATE,CONTEXT
        2,Meh,It leaks,Do ring us,2025-01-01,web""",
        untitled("REVIEWTITLE", "REVIEWTEXT"),
        "STARRATING",
        "POSTEDDATE",
    ),
    shape(
        "numbered questions",
        """Discharge date,Received date,Q1: Which ward would you tell friends about?,Q2: How was the food?
        2025-01-01,2025-01-09,The one on the top floor,cold""",
        {"Q2: How was the food?": "How was the food?"},
        date="Received date",
    ),
    shape("no header", "1,Awful price\n2,Lovely screen", untitled("column 2"), reviews=2),
    shape(
        "reviews under each product",
        {
            "status": "ok",
            "products": [
                {
                    "title": "Kettle",
                    "description": "A steel kettle that holds two litres and boils quietly",
                    "rating": 4.4,
                    "reviews": [{"body": "Leaks", "stars": 1}, {"body": "Quick", "stars": 5}],
                },
                {"title": "Pot", "rating": 4.1, "reviews": [{"body": "Pretty", "stars": 4}]},
            ],
        },
        untitled("body"),
        "stars",
        reviews=3,
    ),
    shape(
        "a keyed object",
        {
            "result": {
                "byId": {"k1": {"comment": "Leaks", "rating": 1}, "k2": {"comment": "Quick", "rating": 5}}
            }
        },
        untitled("comment"),
        "rating",
        reviews=2,
    ),
    shape(
        "lists keyed by shop",
        {"north": [{"comment": "Leaks"}], "south": [{"comment": "Quick"}, {"comment": "Loud"}]},
        untitled("comment"),
        reviews=3,
    ),
    shape(
        "a feed of labels",
        {
            "feed": {
                "link": [{"attributes": {"href": "https://example.com"}}],
                "entry": [
                    {
                        "author": {"name": {"label": "ann"}},
                        "updated": {"label": "2025-01-01T10:00:00-07:00"},
                        "x:rating": {"label": "2"},
                        "title": {"label": "Too many ads"},
                        "content": {"label": "One after every level", "attributes": {"type": "text"}},
                    }
                ],
            }
        },
        untitled("title.label", "content.label"),
        "x:rating.label",
        "updated.label",
    ),
    shape(
        "edges and nodes, with replies inside",
        {
            "message": "The request was served",
            "data": {
                "edges": [
                    {"node": {"body": "Leaks", "comments": [{"body": "Mine does too, all over the table"}]}},
                    {"node": {"body": "Quick", "comments": []}},
                ]
            },
        },
        untitled("node.body"),
        reviews=2,
    ),
    shape(
        "a thread of one comment and its answer",
        {
            "reviews": [
                {
                    "comments": [
                        {"userComment": {"text": "It crashes", "starRating": 1}},
                        {"developerComment": {"text": "Please update the app"}},
                    ]
                }
            ]
        },
        untitled("comments.userComment.text"),
        "comments.userComment.starRating",
        reviews=1,
    ),
    shape(
        "a text that is an object",
        {"reviews": [{"rating": 4, "text": {"text": "Nice park"}, "originalText": {"text": "Schöner Park"}}]},
        untitled("text.text"),
        "rating",
    ),
    shape(
        "a list of strings",
        {"source": "till", "comments": ["Too slow", "Kind staff"]},
        untitled("text"),
        reviews=2,
    ),
]


@pytest.mark.parametrize(("name", "content", "texts", "rating", "date", "reviews"), SHAPES)
def test_what_is_taken_for_what(tmp_path, name, content, texts, rating, date, reviews):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with open_reviews(tmp_path / name) as file:
        assert list(file.columns.texts.items()) == list(texts.items())
        assert (file.columns.rating, file.columns.date) == (rating, date)
        assert len(file.notes) <= 3
        if reviews:
            assert sum(not isinstance(row.review, Result) for row in file) == reviews


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("a,b\nIt boils very fast indeed,The lid is far too stiff\n", '"b" holds "The lid is far too stiff"'),
        ("review,comment\nIt boils very fast indeed,The lid is far too stiff\n", "--text-column"),
        ("Awful price\nThe screen is lovely and sharp\n", "--no-header"),
        ("Awful\nGreat\n", "--no-header"),
        ("Nice screen, awful price\nGood\nSlow, loud, and hot\n", "--no-header"),
        ("Ann,Awful price\nBo,The screen is lovely and sharp\n", "--no-header"),
        ("id,stars\n1,5\n", '"stars" holds "5"'),
    ],
)
def test_where_a_person_would_be_unsure_it_asks(tmp_path, content, told):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(UnclearColumns, match=told) as caught, open_reviews(tmp_path / "a.csv"):
        pass
    assert caught.value.samples


def read(folder, content, **options):
    (folder / "a.csv").write_text(content, encoding="utf-8")
    with open_reviews(folder / "a.csv", ReadOptions(**options)) as file:
        return [row.review for row in file]


def test_a_column_of_questions_heads_each_answer(tmp_path):
    reviews = read(tmp_path, "question,answer\nWhat did you like?,the pool\nWhat went wrong?,parking\n")
    assert reviews[1]["text"] == [{"column": "answer", "text": "parking", "heading": "What went wrong?"}]


def test_no_header_can_be_said(tmp_path):
    assert read(tmp_path, "Awful price\nGood\n", no_header=True) == [
        {"text": "Awful price"},
        {"text": "Good"},
    ]


def test_chosen_columns_keep_their_meaning_and_lose_their_placeholders(tmp_path):
    content = "a,Negative_Review\nFine,parking\nOnly a title,No Negative\n"
    assert [review["text"] for review in read(tmp_path, content, text_columns=["a", "negative review"])] == [
        [
            {"column": "a", "text": "Fine", "heading": ""},
            {"column": "Negative_Review", "text": "parking", "heading": "Negative review"},
        ],
        [{"column": "a", "text": "Only a title", "heading": ""}],
    ]


@pytest.mark.parametrize(
    "said", ["No service", "No feedback", "No answer", "no problems", "👎", "None of it works"]
)
def test_a_complaint_is_no_placeholder(tmp_path, said):
    [review] = read(tmp_path, f"stars,Service comments\n1,{said}\n")
    assert review == {"text": said}


def test_a_first_review_with_gaps_is_no_header_row(tmp_path):
    assert len(read(tmp_path, "rating,text\n,Why is it so slow?\n5,Good\n4,Fine\n")) == 3


def test_joined_files_repeat_their_titles_and_may_reorder_their_columns(tmp_path):
    content = "Spring export\nid,review\n1,Good\nSpring export\n\ufeffReview,ID\nBad,2\n"
    assert read(tmp_path, content) == [{"id": "1", "text": "Good"}, {"id": "2", "text": "Bad"}]
