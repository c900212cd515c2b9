import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("evalsite", "0001_initial"),
        ("suites", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Throttle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                ("next_call_at", models.FloatField(default=0)),
                ("shares", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Endpoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                (
                    "provider",
                    models.CharField(
                        choices=[
                            ("openai", "OpenAI Chat Completions (also vLLM, llama.cpp, Ollama, MLX)"),
                            ("openai-responses", "OpenAI Responses"),
                            ("anthropic", "Anthropic Messages"),
                        ],
                        default="openai",
                        max_length=32,
                    ),
                ),
                (
                    "base_url",
                    models.CharField(
                        help_text="As the vendor's SDK takes it, such as http://127.0.0.1:8080/v1.",
                        max_length=500,
                        verbose_name="base URL",
                    ),
                ),
                (
                    "model",
                    models.CharField(
                        help_text="The name that the server knows it by.",
                        max_length=255,
                        verbose_name="model id",
                    ),
                ),
                (
                    "api_key_env",
                    models.CharField(
                        blank=True,
                        help_text="The name of the environment variable that holds the key, where workers run. Not the key.",
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[A-Z_][A-Z0-9_]*\\Z", "Give a variable's name in capitals, not the key."
                            )
                        ],
                        verbose_name="key variable",
                    ),
                ),
                (
                    "concurrency",
                    models.PositiveIntegerField(
                        default=4,
                        help_text="The most calls open at once, over all workers.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1024),
                        ],
                    ),
                ),
                (
                    "requests_per_minute",
                    models.FloatField(
                        blank=True,
                        help_text="Over all workers, retries included.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(10000000),
                        ],
                    ),
                ),
                (
                    "timeout",
                    models.FloatField(
                        default=600,
                        help_text="Seconds for one attempt.",
                        validators=[
                            django.core.validators.MinValueValidator(0.01),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                    ),
                ),
                (
                    "retries",
                    models.PositiveIntegerField(
                        default=4,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(20),
                        ],
                    ),
                ),
                (
                    "answers_as",
                    models.CharField(
                        blank=True,
                        help_text="The model's name in replies, where a gateway or a deployment has its own name for it.",
                        max_length=255,
                    ),
                ),
                (
                    "api_version",
                    models.CharField(
                        blank=True,
                        help_text="Anthropic's version header, if not the default.",
                        max_length=32,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9]{4}-[0-9]{2}-[0-9]{2}\\Z", "Give a date, such as 2023-06-01."
                            )
                        ],
                        verbose_name="API version",
                    ),
                ),
                (
                    "cap_parameter",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("max_tokens", "max_tokens"),
                            ("max_completion_tokens", "max_completion_tokens"),
                        ],
                        help_text="What a Chat Completions server calls the output cap. Blank chooses by host.",
                        max_length=32,
                    ),
                ),
                (
                    "hardware",
                    models.CharField(blank=True, help_text="What the model is served on.", max_length=500),
                ),
                (
                    "process",
                    models.CharField(
                        blank=True,
                        help_text="The name or id of the server's process on the worker's machine, to sample CPU and memory.",
                        max_length=255,
                    ),
                ),
                (
                    "memory_bandwidth",
                    models.FloatField(
                        blank=True,
                        help_text="The server's, in GB/s.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "active_weights",
                    models.FloatField(
                        blank=True,
                        help_text="The weights read for each token, in GB.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0.001),
                            django.core.validators.MaxValueValidator(1000000),
                        ],
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="endpoints",
                        to="evalsite.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="Runs and reports use this name.", max_length=255)),
                (
                    "system_prompt",
                    models.TextField(blank=True, help_text="Goes before each case. Raters never see it."),
                ),
                (
                    "template",
                    models.TextField(
                        blank=True,
                        help_text="Wraps the last user message. Use {prompt}, and {context} to place the context.",
                    ),
                ),
                (
                    "max_tokens",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The output cap, reasoning included.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000000),
                        ],
                    ),
                ),
                (
                    "temperature",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(10),
                        ],
                    ),
                ),
                (
                    "top_p",
                    models.FloatField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1),
                        ],
                    ),
                ),
                (
                    "seed",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Each later repeat adds one.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                    ),
                ),
                (
                    "reasoning_effort",
                    models.CharField(blank=True, help_text="Such as low, medium or high.", max_length=32),
                ),
                (
                    "stream",
                    models.BooleanField(
                        default=False, help_text="Streaming also measures the time to the first token."
                    ),
                ),
                (
                    "extra",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text='More keys for each request, as JSON: {"top_k": 40, "stop": ["END"]}.',
                    ),
                ),
                (
                    "input_price",
                    models.FloatField(
                        blank=True,
                        help_text="Per million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "output_price",
                    models.FloatField(
                        blank=True,
                        help_text="Per million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "cache_read_price",
                    models.FloatField(
                        blank=True,
                        help_text="Per million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                (
                    "cache_write_price",
                    models.FloatField(
                        blank=True,
                        help_text="Per million tokens.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(1000000000),
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "check_job",
                    models.ForeignKey(
                        blank=True,
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="evalsite.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="candidates",
                        to="evalsite.project",
                    ),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="candidates",
                        to="runner.endpoint",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repeat", models.PositiveIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ok", "Ok"),
                            ("empty", "Empty"),
                            ("cut", "Cut"),
                            ("refused", "Refused"),
                            ("timed_out", "Timed Out"),
                            ("context_full", "Context Full"),
                            ("error", "Error"),
                        ],
                        default="ok",
                        max_length=16,
                    ),
                ),
                ("length", models.PositiveIntegerField()),
                ("prompt_tokens", models.PositiveIntegerField(null=True)),
                ("reasoning_tokens", models.PositiveIntegerField(null=True)),
                ("final_tokens", models.PositiveIntegerField(null=True)),
                ("tokens_estimated", models.BooleanField(default=False)),
                ("counted_prompt_tokens", models.PositiveIntegerField(null=True)),
                ("counted_completion_tokens", models.PositiveIntegerField(null=True)),
                ("latency_ms", models.FloatField(null=True)),
                ("first_token_ms", models.FloatField(null=True)),
                ("cost", models.FloatField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("waited_ms", models.FloatField(null=True)),
                (
                    "phase",
                    models.CharField(
                        blank=True,
                        choices=[("warm_up", "Warm Up"), ("steady", "Steady"), ("catch_up", "Catch Up")],
                        max_length=16,
                    ),
                ),
                ("max_tokens", models.PositiveIntegerField(null=True)),
                ("attempt_count", models.PositiveIntegerField(null=True)),
                ("finish_reason", models.TextField(blank=True)),
                ("model_asked", models.TextField(blank=True)),
                ("model_answered", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                ("tool_calls", models.JSONField(default=list)),
                ("attachments", models.JSONField(default=list)),
                ("attempts", models.JSONField(null=True)),
                ("turns", models.JSONField(default=list)),
                ("own_prompt", models.JSONField(default=list)),
                ("text", models.TextField(blank=True)),
                ("reasoning", models.TextField(blank=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="outputs", to="suites.case"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "a",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="runner.output",
                    ),
                ),
                (
                    "b",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runner.output"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=255)),
                (
                    "origin",
                    models.CharField(
                        choices=[("executed", "Executed"), ("imported", "Imported")], max_length=16
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("importing", "Importing"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("cancelled", "Cancelled"),
                            ("refused", "Refused"),
                            ("done", "Done"),
                        ],
                        max_length=16,
                    ),
                ),
                ("valid", models.BooleanField(default=True)),
                ("reasons", models.JSONField(default=list)),
                ("repeats", models.PositiveIntegerField(default=1)),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("source", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("graders", models.JSONField(default=list)),
                ("grader_ids", models.JSONField(default=dict)),
                ("coverage", models.FloatField(null=True)),
                ("metrics", models.JSONField(default=dict)),
                ("configuration", models.JSONField(default=dict)),
                ("options", models.JSONField(default=dict)),
                ("pilot", models.BooleanField(default=False)),
                ("whole_suite", models.BooleanField(default=True)),
                ("pause_reason", models.TextField(blank=True)),
                ("warnings", models.JSONField(default=list)),
                ("probes", models.JSONField(default=list)),
                ("model_answered", models.TextField(blank=True)),
                ("software", models.JSONField(default=dict)),
                ("hardware", models.TextField(blank=True)),
                ("cpu_percent", models.FloatField(null=True)),
                ("peak_memory_gb", models.FloatField(null=True)),
                ("sampled_seconds", models.FloatField(default=0)),
                ("concurrency", models.PositiveIntegerField(null=True)),
                ("decode_ceiling", models.FloatField(null=True)),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="runs",
                        to="runner.candidate",
                    ),
                ),
                (
                    "graded_with",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="suites.suiteversion",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="evalsite.job",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="suites.suiteversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlannedCase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="plans", to="suites.case"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="plan",
                        to="runner.run",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="output",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="outputs",
                to="runner.run",
            ),
        ),
        migrations.CreateModel(
            name="FailedCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repeat", models.PositiveIntegerField()),
                (
                    "phase",
                    models.CharField(
                        choices=[("warm_up", "Warm Up"), ("steady", "Steady"), ("catch_up", "Catch Up")],
                        max_length=16,
                    ),
                ),
                ("fault", models.CharField(max_length=16)),
                ("error", models.TextField()),
                ("attempts", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="suites.case"
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failed_calls",
                        to="runner.run",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="endpoint",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="endpoint_name_in_project"),
        ),
        migrations.AddConstraint(
            model_name="candidate",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="candidate_name_in_project"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("a", "b"), name="one_row_per_pair"),
        ),
        migrations.AddConstraint(
            model_name="plannedcase",
            constraint=models.UniqueConstraint(fields=("run", "case"), name="case_planned_once"),
        ),
        migrations.AddConstraint(
            model_name="output",
            constraint=models.UniqueConstraint(
                fields=("run", "case", "repeat"), name="one_output_per_repeat"
            ),
        ),
    ]
